//! Tests of the whole product, in one binary so that it is linked once.
#![cfg(test)]

mod audit;
mod background;
mod commands;
mod conditions;
mod cor;
mod cor_eval;
mod export;
mod faults;
mod field;
mod harness;
mod job;
mod layers;
mod memory_limit;
mod migrations;
mod mock;
mod own_columns;
mod polyphones;
mod postgres;
mod queue;
mod queue_faults;
mod queue_refusals;
mod reading;
mod real_models;
mod reference_data;
mod released;
mod score;
mod services;
mod shards;
mod sharing;
mod stand_ins;
mod table_dialects;
mod updates;
mod voices;
