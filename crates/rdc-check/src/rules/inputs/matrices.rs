//! The rank of a matrix of constants.

/// A difference this small beside its terms is taken for 0.
const CANCELLED: f64 = 1e-9;

/// How many dimensions a matrix keeps. Denormals count as 0, as they do on a GPU. `None` unless all are finite.
pub fn rank(numbers: &[f32], columns: usize) -> Option<usize> {
    let flushed =
        |&number: &f32| number.is_finite().then_some(if number.is_normal() { f64::from(number) } else { 0.0 });
    let mut rows: Vec<Vec<_>> =
        numbers.chunks(columns).map(|row| row.iter().map(flushed).collect()).collect::<Option<_>>()?;
    let mut rank = 0;
    for column in 0..columns {
        let largest = (0..rows.len()).max_by(|&a, &b| rows[a][column].abs().total_cmp(&rows[b][column].abs()));
        let Some(largest) = largest.filter(|&row| rows[row][column] != 0.0) else { continue };
        let pivot = rows.swap_remove(largest);
        for row in &mut rows {
            let factor = row[column] / pivot[column];
            for (number, taken) in row.iter_mut().zip(&pivot) {
                let rest = *number - factor * taken;
                *number = if rest.abs() <= CANCELLED * number.abs() { 0.0 } else { rest };
            }
        }
        rank += 1;
    }
    Some(rank)
}
