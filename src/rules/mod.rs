//! Every rule: a pure function of the model and gathered facts.
