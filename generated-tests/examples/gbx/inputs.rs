//! What a driver pressed, in one form for all the games.

use generated_tests::gbx::{
    Gbx, GhostChunk, GhostChunkContent as Ghost, Id, InputEvent, PlayerInputs, PlayerInputsTicks,
    ReplayChunkContent as Replay, ReplayChunkContentOldestInputs,
};

use super::parts::{name, replay, text};

/// A change of one control.
#[derive(Debug, PartialEq)]
pub struct Input {
    /// Milliseconds from the start of the race.
    pub time: i64,
    /// The game's name for the control.
    pub control: String,
    /// 0 or 1 for a key, and from -1 to 1 for an analogue control.
    pub value: f32,
}

/// The inputs of a ghost, the earliest first. Before United they are the replay's, whatever the ghost.
pub fn inputs(gbx: &Gbx, ghost: &[&GhostChunk]) -> Option<Vec<Input>> {
    let of_ghost = ghost.iter().filter_map(|chunk| {
        let stored = match &chunk.content {
            Ghost::PlayerInputs(chunk) => return ticks(chunk.players.first()?),
            Ghost::OldValidation(chunk) => &chunk.inputs,
            Ghost::ForeverValidation(chunk) => &chunk.inputs,
            Ghost::Validation(chunk) => &chunk.inputs,
            _ => return None,
        };
        stored.as_ref().map(|stored| events(&stored.controls, &stored.events))
    });
    let of_replay = replay(gbx).filter_map(|chunk| match chunk {
        Replay::OldInputs(chunk) => Some(events(chunk.controls.as_ref()?, chunk.events.as_ref()?)),
        Replay::OldestInputs(chunk) => oldest_events(chunk),
        _ => None,
    });
    // A game may keep an older place too, and leave it empty.
    of_ghost.chain(of_replay).max_by_key(Vec::len)
}

fn events(controls: &[Id], events: &[InputEvent]) -> Vec<Input> {
    let control = |event: &InputEvent| controls.get(usize::from(event.control)).map(name).unwrap_or_default();
    let start = events
        .iter()
        .find(|event| control(event) == "_FakeIsRaceRunning")
        .map_or(100_000, |event| event.time);
    let input = |event: &InputEvent| {
        let value = match &*control(event) {
            // The games count a turn to the left as positive.
            "Steer" => -((event.value << 8) as i32 >> 8) as f32 / 65536.0,
            "Gas" | "AccelerateReal" | "BrakeReal" => ((event.value << 8) as i32 >> 8) as f32 / 65536.0,
            _ => f32::from(event.value != 0),
        };
        Input { time: i64::from(event.time) - i64::from(start), control: control(event), value }
    };
    events.iter().map(input).collect()
}

fn oldest_events(chunk: &ReplayChunkContentOldestInputs) -> Option<Vec<Input>> {
    let controls = chunk.controls.as_ref()?;
    let inputs = chunk.events.as_ref()?.iter().rev().map(|event| {
        let control =
            controls.get(event.control as usize).map(|control| text(&control.name)).unwrap_or_default();
        let value = if control.ends_with("(analog)") {
            f32::from_bits(event.value)
        } else {
            f32::from(event.value != 0)
        };
        Input { time: i64::from(event.time) - 10_000, control, value }
    });
    Some(inputs.collect())
}

/// TM2020 stores the state of the controls, of which these are the changes.
fn ticks(player: &PlayerInputs) -> Option<Vec<Input>> {
    let PlayerInputsTicks::Decoded(decoded) = player.ticks.as_ref()? else { return None };
    let (mut inputs, mut state) = (Vec::new(), [0.0; 3]);
    for (time, tick) in (i64::from(player.start.unwrap_or(0))..).step_by(10).zip(&decoded.ticks) {
        let now = [
            ("Steer", tick.steer.map(|steer| f32::from(steer) / 127.0)),
            ("Accelerate", tick.accelerates.map(f32::from)),
            ("Brake", tick.brakes.map(f32::from)),
        ];
        for ((control, value), before) in now.into_iter().zip(&mut state) {
            if let Some(value) = value.filter(|value| value != before) {
                *before = value;
                inputs.push(Input { time, control: control.into(), value });
            }
        }
    }
    Some(inputs)
}
