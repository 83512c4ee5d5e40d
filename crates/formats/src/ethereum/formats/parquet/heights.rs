//! The heights in a row group, as the table's footer states them.

use filterlab_chain::BlockRange;
use filterlab_chain::ethereum::Field;
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::statistics::Statistics;

use super::super::rows::Columns;
use crate::ethereum::fields::Key;

/// `None` unless one column of integers holds every row's height, and its statistics are sure.
pub(super) fn of(group: &RowGroupMetaData, columns: &Columns) -> Option<BlockRange> {
    let is_height = |key| {
        key == Key::BlockNumber || (key == Key::Header(Field::Number) && !columns.are_of_logs())
    };
    let mut found = columns.read.iter().filter(|(_, key, _)| is_height(*key));
    let (Some((at, ..)), None) = (found.next(), found.next()) else { return None };
    let statistics = group.columns().get(*at)?.statistics()?;
    let bounds = match statistics {
        Statistics::Int32(of) => [of.min_opt()?, of.max_opt()?].map(|&bound| i64::from(bound)),
        Statistics::Int64(of) => [*of.min_opt()?, *of.max_opt()?],
        _ => return None,
    };
    // With the top bit set, a bound depends on whether the writer compared with a sign.
    let [lowest, highest] = bounds.map(|bound| u64::try_from(bound).ok());
    BlockRange::new(lowest?, highest?).filter(|_| statistics.null_count_opt() == Some(0))
}
