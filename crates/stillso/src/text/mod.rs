//! What do words mean, apart from any store or model?
