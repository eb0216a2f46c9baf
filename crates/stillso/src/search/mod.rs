//! Which items answer a question?
