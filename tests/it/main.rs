//! Tests of the whole product, in one binary so that it is linked once.
#![cfg(test)]

mod commands;
mod harness;
mod job;
mod real_models;
mod reference_data;
mod stand_ins;
