//! What can be done with a workspace. The app and the command line both call these functions.

pub mod evaluate;
pub mod explain;
pub mod export;
pub mod findings;
pub mod import;
pub mod reproduction;
pub mod review;
pub mod team;
pub mod training;
