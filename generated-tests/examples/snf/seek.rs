//! Seeks a bot to a time, by reading its header and one segment.

use std::error::Error;
use std::io::{Read, Seek};

use generated_tests::snf::{PhysicsInstructionAction as Action, PhysicsState, lazy};
use sniff_runtime::lazy::Open;

/// The controls and the angles at `time`. Working out the rest of the state is the game's job.
pub fn seek(mut file: impl Read + Seek, time: i64) -> Result<PhysicsState, Box<dyn Error>> {
    let bot = lazy::Snf::open(&mut file)?;
    let (first, segments) = bot.blocks.split_first().ok_or("the file has no blocks")?;
    let lazy::SnfBlock::BotHeader(header) = first.read_from(&mut file)? else {
        return Err("the file is not a bot".into());
    };

    // The segments are in no order, so the one to play is the latest of all that have started.
    let started = header.time.iter().zip(segments).filter(|(start, _)| **start <= time);
    let (_, block) = started.max_by_key(|(start, _)| **start).ok_or("the run has not started by then")?;
    let lazy::SnfBlock::BotSegment(segment) = block.read_from(&mut file)? else {
        return Err("a later block of the bot is not a segment".into());
    };

    let mut state = segment.physics_state;
    for timed in &segment.instruction {
        let timed = timed?;
        if timed.time > time {
            break;
        }
        match timed.instruction.action {
            Action::MoveMouse(by) => {
                state.angles = [0, 1].map(|axis| state.angles[axis].wrapping_add(by[axis]))
            }
            Action::SetControls(controls) => state.controls = controls,
            Action::Idle | Action::Restart => {}
        }
    }
    Ok(PhysicsState { time, ..state })
}
