//! Answers an interactive program's prompts.
