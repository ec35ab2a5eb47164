//! Tokens to imports, definitions and statements.

use std::collections::HashMap;

use super::lexer::{self, Token, TokenKind};
use super::{
    Call, Definition, Import, MemberRole, NodeMember, Op, OpKind, Script, SourcePosition,
    SyntaxError, TypeName,
};

pub type Parsed<T> = Result<T, SyntaxError>;

pub fn parse(file: usize, source: &str) -> Parsed<Script> {
    let mut parser = Parser {
        tokens: lexer::tokens(file, source)?,
        next: 0,
        nesting: 0,
    };
    parser.script(SourcePosition { file, offset: 0 })
}

pub fn fail<T>(at: SourcePosition, message: impl Into<String>) -> Parsed<T> {
    let message = message.into();
    Err(SyntaxError { at, message })
}

pub struct Parser<'t> {
    tokens: Vec<Token<'t>>,
    next: usize,
    pub nesting: usize,
}

impl<'t> Parser<'t> {
    pub fn ahead(&self, count: usize) -> Token<'t> {
        self.tokens[(self.next + count).min(self.tokens.len() - 1)]
    }

    pub fn peek(&self) -> Token<'t> {
        self.ahead(0)
    }

    pub fn take(&mut self) -> Token<'t> {
        let token = self.peek();
        self.next += 1;
        token
    }

    /// Takes this mark or reserved word if it is next.
    pub fn accept(&mut self, text: &str) -> bool {
        let is_next = self.peek().text == text;
        self.next += usize::from(is_next);
        is_next
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.accept(text) {
            return Ok(());
        }
        self.unexpected(&format!("`{text}`"))
    }

    pub fn unexpected<T>(&self, expected: &str) -> Parsed<T> {
        let Token { kind, text, at } = self.peek();
        let found = match kind {
            TokenKind::End => "the end of the file".into(),
            TokenKind::Word => format!("the reserved word `{text}`"),
            _ => format!("`{text}`"),
        };
        fail(at, format!("expected {expected}, but found {found}"))
    }

    pub fn name(&mut self) -> Parsed<String> {
        match self.peek().kind {
            TokenKind::Name => Ok(self.take().text.into()),
            _ => self.unexpected("a name"),
        }
    }

    /// Adjacent strings join.
    pub fn text(&mut self) -> Parsed<String> {
        if self.peek().kind != TokenKind::Text {
            return self.unexpected("a string");
        }
        let mut text = String::new();
        while self.peek().kind == TokenKind::Text {
            text += &lexer::unquote(self.take().text);
        }
        Ok(text)
    }

    pub fn type_name(&mut self) -> Parsed<TypeName> {
        self.accept("::");
        let (mut prefix, mut name) = (None, self.name()?);
        if self.accept("::") {
            prefix = Some(std::mem::replace(&mut name, self.name()?));
        }
        Ok(TypeName { prefix, name })
    }

    fn script(&mut self, start: SourcePosition) -> Parsed<Script> {
        let (mut imports, mut definitions, mut statements) = (vec![], vec![], vec![]);
        let mut definition_by_name = HashMap::new();
        while self.peek().kind != TokenKind::End {
            if self.accept("module") {
                self.expect("{")?;
                self.skip_tags()?;
                self.expect("}")?;
            } else if self.peek().text == "import" || self.is_visibility_of_import() {
                imports.push(self.import()?);
            } else if self.starts_definition() {
                self.skip_tags()?;
                let is_auto = self.accept("auto");
                let definition = self.definition()?;
                let name = &definition.name;
                if (definition_by_name.insert(name.clone(), definitions.len())).is_some() {
                    let message = format!("the node `{name}` is defined twice in this file");
                    return fail(definition.at, message);
                }
                statements.extend(is_auto.then(|| instance_of(&definition)));
                definitions.push(definition);
            } else {
                statements.push(self.statement()?);
            }
        }
        Ok(Script {
            imports,
            definitions,
            definition_by_name,
            top_level: define(start, String::new(), statements)?,
        })
    }

    fn is_visibility_of_import(&self) -> bool {
        matches!(self.peek().text, "public" | "private") && self.ahead(1).text == "import"
    }

    fn starts_definition(&self) -> bool {
        ["@", "auto", "public", "private", "inline", "node"].contains(&self.peek().text)
    }

    fn skip_tags(&mut self) -> Parsed<()> {
        while self.accept("@") {
            self.name()?;
            self.expect(":")?;
            self.text()?;
        }
        Ok(())
    }

    fn import(&mut self) -> Parsed<Import> {
        let is_public = !self.accept("private") && self.accept("public");
        self.expect("import")?;
        let at = self.peek().at;
        let path = match self.peek().kind {
            TokenKind::Name => self.name()?,
            _ => self.text()?,
        };
        let prefix = self.accept("as").then(|| self.name()).transpose()?;
        Ok(Import {
            at,
            path,
            is_public,
            prefix,
        })
    }

    fn definition(&mut self) -> Parsed<Definition> {
        let is_public = self.accept("public") || !self.accept("private");
        self.accept("inline");
        self.expect("node")?;
        let at = self.peek().at;
        let name = self.name()?;
        let native = self.accept("=>").then(|| self.name()).transpose()?;
        self.expect("{")?;
        let mut members = Vec::new();
        while !self.accept("}") {
            members.push(match self.peek().text {
                "@" | "alias" | "input" | "output" => self.port()?,
                _ if self.peek().kind == TokenKind::End || self.starts_definition() => {
                    return self.unexpected(&format!("the `}}` that closes `{name}`"));
                }
                _ => self.statement()?,
            });
        }
        Ok(Definition {
            is_public,
            native,
            ..define(at, name, members)?
        })
    }

    fn port(&mut self) -> Parsed<NodeMember> {
        self.skip_tags()?;
        let is_alias = self.accept("alias");
        let role = if self.accept("input") {
            MemberRole::Input
        } else if self.accept("output") {
            MemberRole::Output
        } else {
            return self.unexpected("`input` or `output`");
        };
        let at = self.peek().at;
        let name = self.name()?;
        let mut type_name = None;
        if self.accept("[") {
            type_name = Some(self.type_name()?);
            self.expect("]")?;
        }
        let mut code = Vec::new();
        if self.accept(":") {
            self.expression(&mut code)?;
        }
        self.expect(";")?;
        Ok(NodeMember {
            at,
            role,
            name,
            is_alias,
            type_name,
            code,
        })
    }

    fn statement(&mut self) -> Parsed<NodeMember> {
        let Token { at, text, .. } = self.peek();
        if text == ";" {
            return fail(at, "only an `input` or an `output` ends in `;`");
        }
        let (mut code, mut name) = (Vec::new(), String::new());
        self.postfix(&mut code, Some(&mut name))?;
        if !matches!(code.last().map(|op| &op.kind), Some(OpKind::Call(_))) {
            return fail(at, "a statement must be a call, such as `label bore(0.08)`");
        }
        Ok(statement(at, name, code))
    }
}

fn statement(at: SourcePosition, name: String, code: Vec<Op>) -> NodeMember {
    NodeMember {
        at,
        role: MemberRole::Statement,
        name,
        is_alias: false,
        type_name: None,
        code,
    }
}

/// The statement that `auto` stands for.
fn instance_of(Definition { at, name, .. }: &Definition) -> NodeMember {
    let kind = OpKind::Call(Call {
        node: TypeName {
            prefix: None,
            name: name.clone(),
        },
        is_method: false,
        arguments: Vec::new(),
    });
    statement(*at, name.clone(), vec![Op { at: *at, kind }])
}

fn define(at: SourcePosition, name: String, mut members: Vec<NodeMember>) -> Parsed<Definition> {
    members.sort_by_key(|member| member.role);
    let mut member_by_name = HashMap::new();
    let mut alias = None;
    for (index, member) in members.iter().enumerate() {
        let name = &member.name;
        if !name.is_empty() && member_by_name.insert(name.clone(), index).is_some() {
            return fail(member.at, format!("the name `{name}` is declared twice"));
        }
        if member.is_alias && alias.replace(index).is_some() {
            return fail(member.at, "a node can have only one `alias`");
        }
    }
    Ok(Definition {
        at,
        name,
        is_public: true,
        native: None,
        input_count: members.partition_point(|member| member.role == MemberRole::Input),
        members,
        member_by_name,
        alias,
    })
}
