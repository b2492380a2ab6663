//! Which pieces lie in which `unread` or `pool`.

use alloc::vec;
use alloc::vec::Vec;

use super::{Host, Piece, Space, Unread, sort};

/// How many of the `unread`s around a piece are looked at, which keeps the work linear.
const NESTING_REACH: usize = 16;

/// One `unread` or `pool`, and the pieces that lie in it.
pub(super) struct Hollow<'s> {
    pub(super) host: Host,
    pub(super) unread: &'s Unread,
    pub(super) members: Vec<usize>,
}

/// Every `unread`, those written in order first, and the pieces that lie in none.
pub(super) fn hollows<'s>(space: &Space<'s>, is_evicted: &[bool]) -> (Vec<Hollow<'s>>, Vec<usize>) {
    let of_host = |host| {
        space.hollows_of(host).1.iter().map(move |unread| Hollow { host, unread, members: Vec::new() })
    };
    let mut hollows: Vec<_> = space.hosts().flat_map(of_host).collect();
    let old_size = |host: Host| match host {
        Some(piece) => space.pieces[piece].was.as_ref().map_or(0, |was| was.len()),
        None => usize::MAX,
    };
    // Rows of old ranges, outer ones first: the `unread`s that held something, and then the pieces.
    let (mut rows, mut by_region, first_piece) = (Vec::new(), Vec::new(), hollows.len());
    for (index, Hollow { host, unread, .. }) in hollows.iter().enumerate() {
        if let Some(was) = unread.was.as_ref().filter(|was| !space.before.lent_parts(was).is_empty()) {
            rows.push([was.start, !was.end, index]);
            by_region.extend((unread.is_rest && old_size(*host) > 0).then_some([
                unread.region as usize,
                index,
                0,
            ]));
        }
    }
    let mut homes = vec![None; space.pieces.len()];
    if !rows.is_empty() {
        sort(&mut by_region);
        for (index, piece) in space.pieces.iter().enumerate().filter(|&(index, _)| !is_evicted[index]) {
            if let Some(was) = &piece.was {
                rows.push([was.start, !was.end, first_piece + index]);
            } else if piece.is_loose() && piece.rare().inside.is_none() {
                let found = by_region.binary_search_by_key(&(piece.region as usize), |row| row[0]);
                homes[index] = found.ok().map(|place| by_region[place][1]);
            }
        }
    }
    sort(&mut rows);
    let mut open = Vec::<(usize, usize)>::new();
    for [start, end, index] in rows {
        while open.pop_if(|(_, end)| *end < start).is_some() {}
        let Some(piece) = index.checked_sub(first_piece) else {
            open.push((index, !end));
            continue;
        };
        let around = open.iter().rev().take(NESTING_REACH);
        let mut around =
            around.filter(|&&(hollow, last)| !end <= last && old_size(hollows[hollow].host) > !end - start);
        // A copied item has its original's offsets, and belongs in its own region.
        let own =
            around.clone().find(|&&(hollow, _)| hollows[hollow].unread.region == space.pieces[piece].region);
        homes[piece] = around.next().map(|first| {
            own.filter(|own| hollows[own.0].unread.was == hollows[first.0].unread.was).unwrap_or(first).0
        });
    }
    let pools = hollows.iter().enumerate().filter(|(_, hollow)| hollow.unread.is_pool);
    let mut pools: Vec<_> =
        pools.map(|(index, Hollow { unread, .. })| [unread.region as usize, unread.number, index]).collect();
    sort(&mut pools);
    let mut outside = Vec::new();
    for (piece, home) in homes.into_iter().enumerate() {
        let home = pool_of(&space.pieces[piece], &pools, &hollows).or(home);
        home.map_or(&mut outside, |hollow| &mut hollows[hollow].members).push(piece);
    }
    (hollows, outside)
}

/// Of the pools that lie where a piece must, the latest before it. Several do only while their offsets are guesses.
fn pool_of(piece: &Piece, pools: &[[usize; 3]], hollows: &[Hollow<'_>]) -> Option<usize> {
    let inside = piece.rare().inside.as_ref()?;
    let earlier =
        &pools[..pools.partition_point(|row| row[..2] < [inside.start, piece.rare().unread_before][..])];
    let mut same = earlier.iter().rev().take_while(|row| row[0] == inside.start).take(NESTING_REACH);
    same.find(|row| hollows[row[2]].unread.range.len() == inside.len()).map(|row| row[2])
}
