//! Tokens to expressions. This is the loader's only recursion, and `limits::NESTING` bounds it.

use super::lexer::{Token, TokenKind};
use super::parser::{Parsed, Parser, fail};
use super::{Argument, Call, Op, OpKind, Operator};
use crate::limits;

impl Parser<'_> {
    pub fn expression(&mut self, code: &mut Vec<Op>) -> Parsed<()> {
        if self.nesting == limits::NESTING {
            let message = format!("brackets nest deeper than the limit of {}", limits::NESTING);
            return fail(self.peek().at, message);
        }
        self.nesting += 1;
        self.term(code)?;
        while let Some(op) = self.operator([("+", Operator::Add), ("-", Operator::Subtract)]) {
            self.term(code)?;
            code.push(op);
        }
        self.nesting -= 1;
        Ok(())
    }

    fn term(&mut self, code: &mut Vec<Op>) -> Parsed<()> {
        self.unary(code)?;
        while let Some(op) = self.operator([("*", Operator::Multiply), ("/", Operator::Divide)]) {
            self.unary(code)?;
            code.push(op);
        }
        Ok(())
    }

    fn operator(&mut self, choices: [(&str, Operator); 2]) -> Option<Op> {
        let at = self.peek().at;
        let (_, operator) = choices.into_iter().find(|(mark, _)| self.accept(mark))?;
        let kind = OpKind::Arithmetic(operator);
        Some(Op { at, kind })
    }

    fn unary(&mut self, code: &mut Vec<Op>) -> Parsed<()> {
        let at = self.peek().at;
        let is_negated = !self.accept("+") && self.accept("-");
        self.postfix(code, None)?;
        let kind = OpKind::Negate;
        code.extend(is_negated.then_some(Op { at, kind }));
        Ok(())
    }

    /// A statement passes `instance_name`, to receive the name that its last call declares.
    pub fn postfix(
        &mut self,
        code: &mut Vec<Op>,
        mut instance_name: Option<&mut String>,
    ) -> Parsed<()> {
        let mut is_method = false;
        loop {
            let at = self.peek().at;
            if self.starts_call(instance_name.is_some()) {
                let node = self.type_name()?;
                let declared_name = (instance_name.as_deref_mut())
                    .filter(|_| self.peek().kind == TokenKind::Name)
                    .map(|name| name.push_str(self.take().text));
                let kind = OpKind::Call(Call {
                    node,
                    is_method,
                    arguments: self.arguments()?,
                });
                code.push(Op { at, kind });
                if declared_name.is_some() {
                    return self.refuse_method_on_declaration();
                }
            } else if is_method {
                let kind = OpKind::Port(self.name()?);
                code.push(Op { at, kind });
            } else if self.accept("(") {
                self.expression(code)?;
                self.expect(")")?;
            } else {
                let kind = self.atom()?;
                code.push(Op { at, kind });
            }
            if !self.accept(".") {
                return Ok(());
            }
            is_method = true;
        }
    }

    fn refuse_method_on_declaration(&self) -> Parsed<()> {
        match self.peek() {
            Token { text: ".", at, .. } => fail(
                at,
                "a method cannot follow a declaration; repeat the instance's name before the `.`",
            ),
            _ => Ok(()),
        }
    }

    fn starts_call(&self, may_declare: bool) -> bool {
        let (first, second) = (self.peek(), self.ahead(1));
        let declares = may_declare && second.kind == TokenKind::Name && self.ahead(2).text == "(";
        first.text == "::"
            || (first.kind == TokenKind::Name && (matches!(second.text, "(" | "::") || declares))
    }

    fn arguments(&mut self) -> Parsed<Vec<Argument>> {
        self.expect("(")?;
        let mut arguments = Vec::new();
        while !self.accept(")") {
            let at = self.peek().at;
            let mut name = None;
            if self.ahead(1).text == ":" {
                name = Some(self.name()?);
                self.take();
            }
            let mut code = Vec::new();
            self.expression(&mut code)?;
            arguments.push(Argument { at, name, code });
            if !self.accept(",") && self.peek().text != ")" {
                return self.unexpected("`,` or `)`");
            }
        }
        Ok(arguments)
    }

    fn atom(&mut self) -> Parsed<OpKind> {
        let Token { kind, text, at } = self.peek();
        let number = match kind {
            TokenKind::Text => return self.text().map(OpKind::Text),
            TokenKind::Name => return self.name().map(OpKind::Name),
            TokenKind::Word if matches!(text, "true" | "false") => {
                Some(OpKind::Bool(text == "true"))
            }
            TokenKind::Int => text.parse().ok().map(OpKind::Int),
            TokenKind::Float => text.parse().ok().map(OpKind::Float),
            TokenKind::Hex => {
                (u32::from_str_radix(&text[2..], 16).ok()).map(|n| OpKind::Int(n.into()))
            }
            _ => return self.unexpected("a value"),
        };
        self.take();
        number.map_or_else(|| fail(at, "this number is too large"), Ok)
    }
}
