//! Does a space's log hold together, and does it agree with the space's rows?
