//! The HLSL front end, from a shader's source to its module on lavapipe.

mod damage;
mod interface;
mod messages;
mod programs;
mod resources;
mod sources;
mod support;
