//! What runs only in the editor.

pub mod export;
