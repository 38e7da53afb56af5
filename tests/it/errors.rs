//! How the command line shows errors.
