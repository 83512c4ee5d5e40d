// One process, so that every test shares one browser. `tests/program/explore.rs` runs it.

export * from "./views.js";
export * from "./behaviour.js";
export * from "./questions.js";
