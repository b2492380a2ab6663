//! Adding and removing blocks and items, with their entries in the lists that TM2020 keeps beside them.

use anyhow::{Context, ensure};
use generated_tests::gbx::{
    Block, BlockChunk, BlockChunkContent, Cell, Direction, Foreground, Gbx, Id, IdValue, ItemChunkContent,
    MapChunkContent as Chunk, Name, NodeRef, Snapping, Vec3,
};
use sniff_runtime::Ref;

use super::copies::body;

/// The flag of a block that stands off the grid.
const FREE: u32 = 1 << 29;

/// Appends a block that faces north.
pub fn add_block(map: &mut Gbx, model: &str, cell: Cell) -> anyhow::Result<()> {
    let name =
        Id { value: IdValue::Name(Name { kind: 1, text: model.to_owned().into(), ..Name::default() }) };
    if let Some(nodes) = block_nodes(map) {
        return add_node(nodes, name, cell);
    }
    let blocks = blocks(map)?;
    let index = blocks.len();
    blocks.push(Block { name, cell, ..Block::default() });
    for chunk in body(map) {
        match chunk {
            Chunk::Colors(list) => insert(list.colors.to_mut(), index, 0),
            Chunk::LightmapQualities(list) => insert(list.qualities.to_mut(), index, 0),
            Chunk::Macroblocks(list) => list.blocks.push(-1),
            _ => {}
        }
    }
    Ok(())
}

/// A block of 2003 takes its environment and its ids from another. The writer gives the node its index.
fn add_node<'a>(nodes: &mut Vec<NodeRef<BlockChunk<'a>>>, model: Id<'a>, cell: Cell) -> anyhow::Result<()> {
    /// The flags that say which variant it is, whether it is on the ground, and whether it has a skin.
    const OWN_FLAGS: u32 = 0xFFFF | 1 << 27;
    let other = nodes.iter().find_map(|block| block.node.as_ref()?.get());
    let mut node = other.context("the map has no block to tell its environment")?.clone();
    for chunk in &mut node.chunks {
        if let BlockChunkContent::Block(block) = &mut chunk.content {
            (block.model.id, block.cell, block.direction) = (model.clone(), cell.clone(), Direction::North);
            (block.flags, block.skin) = (block.flags & !OWN_FLAGS, None);
        }
    }
    nodes.push(NodeRef { index: None, node: Some(Ref::New(node)) });
    Ok(())
}

/// Removes a block. Items that rested on it stay where they are.
pub fn remove_block(map: &mut Gbx, index: usize) -> anyhow::Result<()> {
    if let Some(nodes) = block_nodes(map) {
        ensure!(index < nodes.len(), "the map has only {} blocks", nodes.len());
        nodes.remove(index);
        return Ok(());
    }
    let blocks = blocks(map)?;
    ensure!(index < blocks.len(), "the map has only {} blocks", blocks.len());
    let free_before = blocks[..index].iter().filter(|block| block.flags & FREE != 0).count();
    let is_free = blocks.remove(index).flags & FREE != 0;
    for chunk in body(map) {
        match chunk {
            Chunk::Colors(list) => remove(list.colors.to_mut(), index),
            Chunk::LightmapQualities(list) => remove(list.qualities.to_mut(), index),
            Chunk::Macroblocks(list) => remove(&mut list.blocks, index),
            Chunk::FreeBlocks(list) if is_free => remove(&mut list.placements, free_before),
            Chunk::Items(chunk) => {
                chunk.snapping.iter_mut().for_each(|table| unsnap(table, |table| &mut table.blocks, index))
            }
            _ => {}
        }
    }
    Ok(())
}

/// Appends a copy of an item, at another position. It rests on nothing.
pub fn copy_item(map: &mut Gbx, index: usize, position: Vec3) -> anyhow::Result<()> {
    let mut is_copied = false;
    for chunk in body(map) {
        match chunk {
            Chunk::Items(chunk) => {
                let mut copy = chunk.items.get(index).context("the map has no such item")?.clone();
                for part in &mut copy.chunks {
                    if let ItemChunkContent::Item(item) = &mut part.content {
                        item.position = position.clone();
                    }
                }
                chunk.items.push(copy);
                chunk.snapping.iter_mut().flat_map(|table| &mut table.rows).for_each(|rows| rows.push(-1));
                is_copied = true;
            }
            Chunk::Colors(list) => list.colors.to_mut().push(0),
            Chunk::LightmapQualities(list) => list.qualities.to_mut().push(0),
            Chunk::AnimationPhases(list) => list.eighths.to_mut().push(0),
            Chunk::Foregrounds(list) => list.skins.push(Foreground::default()),
            Chunk::Macroblocks(list) => list.items.push(-1),
            _ => {}
        }
    }
    ensure!(is_copied, "the map has no items");
    Ok(())
}

/// Removes an item. Those that rested on it stay where they are.
pub fn remove_item(map: &mut Gbx, index: usize) -> anyhow::Result<()> {
    let count = body(map)
        .find_map(|chunk| if let Chunk::Items(chunk) = chunk { Some(chunk.items.len()) } else { None });
    let after = count.and_then(|count| count.checked_sub(index + 1)).context("the map has no such item")?;
    // The items' entries come last.
    let remove_last = |list: &mut Vec<u8>| remove(list, list.len().wrapping_sub(after + 1));
    for chunk in body(map) {
        match chunk {
            Chunk::Items(chunk) => {
                chunk.items.remove(index);
                let Some(table) = &mut chunk.snapping else { continue };
                if let Some(pairs) = &mut table.pairs {
                    pairs.retain_mut(|pair| shift(&mut pair.first, index) && shift(&mut pair.second, index));
                }
                table.rows.iter_mut().for_each(|rows| remove(rows, index));
                unsnap(table, |table| &mut table.items, index);
            }
            Chunk::Colors(list) => remove_last(list.colors.to_mut()),
            Chunk::LightmapQualities(list) => remove_last(list.qualities.to_mut()),
            Chunk::AnimationPhases(list) => remove(list.eighths.to_mut(), index),
            Chunk::Foregrounds(list) => remove(&mut list.skins, index),
            Chunk::Macroblocks(list) => remove(&mut list.items, index),
            _ => {}
        }
    }
    Ok(())
}

fn blocks<'g, 'a>(map: &'g mut Gbx<'a>) -> anyhow::Result<&'g mut Vec<Block<'a>>> {
    let found = body(map)
        .find_map(|chunk| if let Chunk::Blocks(chunk) = chunk { Some(&mut chunk.blocks) } else { None });
    found.context("the map has no list of blocks")
}

/// The blocks of the game of 2003, each of which is a node.
fn block_nodes<'g, 'a>(map: &'g mut Gbx<'a>) -> Option<&'g mut Vec<NodeRef<BlockChunk<'a>>>> {
    body(map)
        .find_map(|chunk| if let Chunk::BlockNodes(chunk) = chunk { Some(&mut chunk.blocks) } else { None })
}

/// Drops the rows whose `column` points at what was removed, and renumbers the others.
fn unsnap(table: &mut Snapping, column: fn(&mut Snapping) -> &mut Option<Vec<i32>>, removed: usize) {
    let stays: Vec<_> = column(table).iter_mut().flatten().map(|target| shift(target, removed)).collect();
    for row in (0..stays.len()).rev().filter(|&row| !stays[row]) {
        let columns = [&mut table.blocks, &mut table.items, &mut table.groups, &mut table.unknown];
        columns.into_iter().flatten().for_each(|column| remove(column, row));
        for own in table.rows.iter_mut().flatten() {
            if !shift(own, row) {
                *own = -1;
            }
        }
    }
}

/// Makes an index mean the same after a removal. False if it meant what was removed.
fn shift(index: &mut i32, removed: usize) -> bool {
    let order = i64::from(*index).cmp(&(removed as i64));
    *index -= i32::from(order.is_gt());
    order.is_ne()
}

// A list that is too short is left to the writer, which says what is wrong with it.
fn insert<T>(list: &mut Vec<T>, index: usize, entry: T) {
    list.insert(index.min(list.len()), entry);
}

fn remove<T>(list: &mut Vec<T>, index: usize) {
    if index < list.len() {
        list.remove(index);
    }
}
