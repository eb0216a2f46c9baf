//! The `stillso` command, and the servers and file formats behind it. Interfaces here only translate.
