//! Lines made of straight pieces. A closed one ends with its first point again.

use glam::Vec2;

pub fn pieces(line: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> + Clone {
    line.windows(2).map(|ends| (ends[0], ends[1]))
}

pub fn length(line: &[Vec2]) -> f32 {
    pieces(line).map(|(from, to)| from.distance(to)).sum()
}

/// The distance along the line to each of its points.
pub fn distances(line: &[Vec2]) -> Vec<f32> {
    let running = pieces(line).scan(0.0, |total, (from, to)| {
        *total += from.distance(to);
        Some(*total)
    });
    std::iter::once(0.0).chain(running).collect()
}

fn distance_to_piece((from, to): (Vec2, Vec2), point: Vec2) -> f32 {
    let along = to - from;
    point.distance(from + along * ((point - from).dot(along) / along.length_squared().max(1e-20)).clamp(0.0, 1.0))
}

/// The piece that is nearest to `point`, and how far it is.
pub fn nearest(line: &[Vec2], point: Vec2) -> (usize, f32) {
    let found =
        pieces(line).map(|piece| distance_to_piece(piece, point)).enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
    found.unwrap_or((0, line.first().map_or(f32::MAX, |only| only.distance(point))))
}

/// Positive if the line runs anticlockwise, with y up.
pub fn area(outline: &[Vec2]) -> f32 {
    pieces(outline).map(|(from, to)| from.perp_dot(to)).sum::<f32>() / 2.0
}

pub fn contains(outline: &[Vec2], point: Vec2) -> bool {
    let crosses = |(from, to): &(Vec2, Vec2)| {
        (from.y > point.y) != (to.y > point.y)
            && from.x + (point.y - from.y) / (to.y - from.y) * (to.x - from.x) < point.x
    };
    pieces(outline).filter(crosses).count() % 2 == 1
}

/// Points at even distances of about `spacing`, with the same ends.
pub fn resampled(line: &[Vec2], spacing: f32) -> Vec<Vec2> {
    let along = distances(line);
    let total = along[along.len() - 1];
    if total <= 0.0 {
        return vec![line[0]; 2];
    }
    let steps = (total / spacing).ceil().clamp(1.0, 4096.0) as usize;
    let at = |step: usize| {
        let distance = total * step as f32 / steps as f32;
        let next = along.partition_point(|known| *known <= distance).clamp(1, line.len() - 1);
        line[next - 1].lerp(line[next], (distance - along[next - 1]) / (along[next] - along[next - 1]).max(1e-20))
    };
    (0..steps).map(at).chain(line.last().copied()).collect()
}

/// The line without the points that stray less than `tolerance` from the rest (Douglas and Peucker).
pub fn simplified(line: &[Vec2], tolerance: f32) -> Vec<Vec2> {
    let mut kept = vec![false; line.len()];
    let mut open = vec![(0, line.len() - 1)];
    while let Some((first, last)) = open.pop() {
        (kept[first], kept[last]) = (true, true);
        let strays = (first + 1..last).map(|index| (index, distance_to_piece((line[first], line[last]), line[index])));
        if let Some((index, _)) =
            strays.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, distance)| *distance > tolerance)
        {
            open.extend([(first, index), (index, last)]);
        }
    }
    line.iter().zip(kept).filter(|(_, kept)| *kept).map(|(point, _)| *point).collect()
}

/// Closes an open line by going round the outside of the box from `-half` to `half`, one way or the other.
pub fn closed_outside(line: &[Vec2], half: Vec2, anticlockwise: bool) -> Vec<Vec2> {
    let far = half.length() * 1.6 + line.iter().map(|point| point.length()).fold(0.0, f32::max);
    // Each end goes straight out through the nearest side.
    let [start, end] = [line[0], line[line.len() - 1]].map(|point| {
        let room = half - point.abs();
        point + if room.x < room.y { Vec2::X * point.x.signum() } else { Vec2::Y * point.y.signum() } * far
    });
    let turn = (start.to_angle() - end.to_angle()).rem_euclid(std::f32::consts::TAU)
        - if anticlockwise { 0.0 } else { std::f32::consts::TAU };
    let around = (0..=8).map(|step| Vec2::from_angle(end.to_angle() + turn * step as f32 / 8.0) * far);
    line.iter().copied().chain([end]).chain(around).chain([start, line[0]]).collect()
}
