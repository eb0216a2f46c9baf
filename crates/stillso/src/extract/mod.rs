//! What does a text claim?
