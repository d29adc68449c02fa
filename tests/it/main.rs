//! Tests of the whole product, in one binary so that it is linked once.
#![cfg(test)]
#![cfg(feature = "cli")]
#![cfg_attr(
    not(all(feature = "queue", feature = "cor", feature = "belief")),
    allow(dead_code, reason = "the harness keeps what only a feature's tests use")
)]

mod alternatives;
mod articulation;
mod audit;
mod audit_gates;
mod background;
#[cfg(feature = "belief")]
mod belief;
#[cfg(feature = "belief")]
mod belief_bearing;
#[cfg(feature = "belief")]
mod belief_models;
mod benchmarks;
mod calibrate;
mod commands;
mod conditions;
#[cfg(feature = "cor")]
mod cor;
#[cfg(feature = "cor")]
mod cor_eval;
mod engines;
mod english;
mod estimate;
mod eval;
mod eval_chat;
mod eval_tasks;
mod export;
mod faults;
mod field;
mod harness;
mod identity;
mod job;
mod languages;
mod layers;
mod layouts;
#[cfg(all(feature = "queue", feature = "cor"))]
mod library;
mod likeness;
mod memory_limit;
mod messages;
mod migrations;
mod mock;
mod nested;
mod normalisers;
#[cfg(feature = "queue")]
mod onnx;
mod outputs;
mod own_columns;
mod papers;
mod parquet_files;
mod passages;
mod polyphones;
#[cfg(feature = "queue")]
mod postgres;
#[cfg(feature = "queue")]
mod queue;
#[cfg(feature = "queue")]
mod queue_faults;
#[cfg(feature = "queue")]
mod queue_refusals;
#[cfg(feature = "queue")]
mod queue_workers;
mod reading;
mod readings;
mod real_files;
#[cfg(feature = "queue")]
mod real_models;
mod recognisers;
mod reference_data;
mod registries;
mod released;
mod score;
#[cfg(all(feature = "cor", feature = "belief"))]
mod service_replies;
mod services;
mod shards;
mod sharing;
mod simulate;
mod size_limits;
mod spans;
mod speakers;
mod speech_files;
mod stand_ins;
mod stored_replies;
mod stored_runs;
mod studies;
mod table_dialects;
mod units;
#[cfg(feature = "queue")]
mod update_losses;
mod updates;
mod voices;
