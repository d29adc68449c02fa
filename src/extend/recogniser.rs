//! The registry of recognisers.
