//! Text to tokens.

use logos::{Lexer, Logos};

use super::{SourcePosition, SyntaxError};
use crate::limits;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[\s\u{FEFF}]+")]
pub enum TokenKind {
    #[token("//", skip_line)]
    #[token("/*", skip_block)]
    UnclosedComment,
    #[regex("[A-Za-z_][A-Za-z0-9_]*")]
    Name,
    #[regex("[0-9]+", take_bare_point)]
    Int,
    #[regex("0[xX][0-9A-Fa-f]+")]
    Hex,
    #[regex(r"[0-9]*\.[0-9]+([eE][+-]?[0-9]+)?")]
    #[regex(r"[0-9]+\.?[eE][+-]?[0-9]+")]
    Float,
    #[regex(r#""[^"\n]*""#)]
    Text,
    #[regex(r"[-+*/(){}\[\].,:;@]|::|=>")]
    Mark,
    /// A reserved word.
    Word,
    End,
}

const RESERVED_WORDS: [&str; 16] = [
    "import", "as", "input", "output", "modify", "toggle", "alias", "inline", "auto", "node",
    "public", "private", "operator", "module", "true", "false",
];

fn skip_line(lexer: &mut Lexer<TokenKind>) -> logos::Skip {
    let rest = lexer.remainder();
    lexer.bump(rest.find('\n').unwrap_or(rest.len()));
    logos::Skip
}

fn skip_block(lexer: &mut Lexer<TokenKind>) -> logos::Filter<()> {
    let Some(length) = lexer.remainder().find("*/") else {
        return logos::Filter::Emit(());
    };
    lexer.bump(length + 2);
    logos::Filter::Skip
}

/// `1.` is a float, but `1.f()` calls a method.
fn take_bare_point(lexer: &mut Lexer<TokenKind>) -> TokenKind {
    match lexer.remainder().strip_prefix('.') {
        Some(rest) if !rest.starts_with(|next: char| next.is_alphabetic() || next == '_') => {
            lexer.bump(1);
            TokenKind::Float
        }
        _ => TokenKind::Int,
    }
}

#[derive(Clone, Copy)]
pub struct Token<'t> {
    pub kind: TokenKind,
    pub text: &'t str,
    pub at: SourcePosition,
}

/// The last token is always `End`.
pub fn tokens(file: usize, source: &str) -> Result<Vec<Token<'_>>, SyntaxError> {
    let mut tokens = Vec::new();
    for (kind, span) in TokenKind::lexer(source).spanned() {
        let offset = span.start;
        let at = SourcePosition { file, offset };
        let fail = |message| Err(SyntaxError { at, message });
        let limit = match kind {
            Ok(TokenKind::Text) => limits::TEXT_BYTES,
            _ => limits::NAME_BYTES,
        };
        let kind = match kind {
            Err(()) => return fail(describe_stray(&source[offset..])),
            Ok(TokenKind::UnclosedComment) => {
                return fail("this comment has no closing `*/`".into());
            }
            Ok(_) if span.len() > limit => {
                return fail(format!("this is longer than the limit of {limit} bytes"));
            }
            Ok(TokenKind::Name) if RESERVED_WORDS.contains(&&source[span.clone()]) => {
                TokenKind::Word
            }
            Ok(kind) => kind,
        };
        let text = &source[span];
        tokens.push(Token { kind, text, at });
    }
    let offset = source.trim_end().len();
    tokens.push(Token {
        kind: TokenKind::End,
        text: "",
        at: SourcePosition { file, offset },
    });
    Ok(tokens)
}

fn describe_stray(rest: &str) -> String {
    match rest.chars().next().unwrap_or_default() {
        '"' => "this string has no closing quote on its line".into(),
        '\0' | char::REPLACEMENT_CHARACTER => "this is not UTF-8 text; save it as UTF-8".into(),
        other => format!("unexpected character `{}`", other.escape_debug()),
    }
}

/// The text between a string's quotes. A backslash that starts no escape stays, as in `C:\sounds`.
pub fn unquote(literal: &str) -> String {
    let unescape = |piece: &str| piece.replace("\\n", "\n").replace("\\t", "\t");
    let pieces = literal[1..literal.len() - 1].split("\\\\");
    pieces.map(unescape).collect::<Vec<_>>().join("\\")
}
