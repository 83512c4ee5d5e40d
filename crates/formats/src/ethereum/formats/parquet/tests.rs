use std::sync::Arc;

use parquet::basic::Compression;
use parquet::data_type::{ByteArrayType, Int32Type};
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterVersion};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use proptest::prelude::*;

use crate::{Input, Source};
use filterlab_chain::Silent;
use filterlab_chain::{BlockRange, Halt, ethereum::Block};

/// Three logs in each of two row groups, the second log without a topic.
fn table() -> Vec<u8> {
    encoded(WriterProperties::builder().set_compression(Compression::SNAPPY).build())
}

/// With the delta encodings, which are the default of version 2.
fn delta_table() -> Vec<u8> {
    let properties = WriterProperties::builder().set_writer_version(WriterVersion::PARQUET_2_0);
    encoded(properties.set_dictionary_enabled(false).build())
}

fn encoded(properties: WriterProperties) -> Vec<u8> {
    of_heights(&[7, -1], properties)
}

fn of_heights(heights: &[i32], properties: WriterProperties) -> Vec<u8> {
    let schema = "message logs { required int32 block_number (UINT_32); required binary address; \
        optional binary topic0; optional binary topic1; optional binary topic2; optional binary topic3; }";
    let schema = Arc::new(parse_message_type(schema).unwrap());
    let mut file = SerializedFileWriter::new(Vec::new(), schema, Arc::new(properties)).unwrap();
    for &number in heights {
        let mut group = file.next_row_group().unwrap();
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<Int32Type>().write_batch(&[number; 3], None, None).unwrap();
        column.close().unwrap();
        let addresses = [1, 2, 3].map(|byte| vec![byte; 20].into());
        let topics = [4, 5].map(|byte| vec![byte; 32].into());
        let none = (&[][..], Some(&[0; 3][..]));
        for (values, levels) in
            [(&addresses[..], None), (&topics[..], Some(&[1, 0, 1][..])), none, none, none]
        {
            let mut column = group.next_column().unwrap().unwrap();
            column.typed::<ByteArrayType>().write_batch(values, levels, None).unwrap();
            column.close().unwrap();
        }
        group.close().unwrap();
    }
    file.into_inner().unwrap()
}

/// Each block's number, and the first byte of each item of each log.
type Outline = (Option<u64>, Vec<Vec<u8>>);

fn read(file: Vec<u8>) -> Result<Vec<Outline>, Halt> {
    read_within(file, None)
}

fn read_within(file: Vec<u8>, range: Option<BlockRange>) -> Result<Vec<Outline>, Halt> {
    let input =
        Input::builtin([Source::embedded("logs", file.leak())], Arc::new(Silent))?.within(range);
    let outline = |block: Block| {
        (
            block.number(),
            block.logs().map(|log| log.items().map(|item| item[0]).collect()).collect(),
        )
    };
    Ok(filterlab_testkit::blocks_of(&input)?.into_iter().map(outline).collect())
}

#[test]
fn nulls_and_unsigned_numbers_keep_their_meaning() {
    let logs = vec![vec![1, 4], vec![2], vec![3, 5]];
    let expected = [(Some(7), logs.clone()), (Some(u32::MAX.into()), logs)];
    assert_eq!(read(table()).unwrap(), expected);
    assert_eq!(read(delta_table()).unwrap(), expected);
}

#[test]
fn row_groups_outside_the_range_are_not_read() {
    let heights = [5, 6, 7, 8, 9, -1];
    let spoiled = |statistics| {
        let mut file = of_heights(
            &heights,
            WriterProperties::builder().set_statistics_enabled(statistics).build(),
        );
        // The first page of the first group.
        file[4..12].fill(0xff);
        file
    };
    let within = |first, last, statistics| {
        let blocks = read_within(spoiled(statistics), BlockRange::new(first, last));
        blocks.map(|blocks| {
            Vec::from_iter(blocks.iter().map(|(number, logs)| (number.unwrap(), logs.len())))
        })
    };
    assert_eq!(within(7, 8, EnabledStatistics::Chunk).unwrap(), [(7, 3), (8, 3)]);
    assert_eq!(within(10, u64::MAX, EnabledStatistics::Chunk).unwrap(), [(u32::MAX.into(), 3)]);
    assert!(within(5, 8, EnabledStatistics::Chunk).is_err());
    assert!(within(7, 8, EnabledStatistics::None).is_err());
    let none = within(1, 2, EnabledStatistics::Chunk).unwrap_err().to_string();
    assert!(none.ends_with("which lie in 5:4294967295"), "{none}");
}

#[test]
fn no_count_in_the_footer_can_drop_a_row() {
    // Thrift writes a 64-bit field that follows another as 0x16, then twice its value.
    let file = table();
    let counts: Vec<usize> = (1..file.len()).filter(|&at| file[at - 1..=at] == [0x16, 6]).collect();
    let mut refusals = 0;
    for (at, fewer) in counts.into_iter().flat_map(|at| [(at, 0), (at, 2)]) {
        let mut file = file.clone();
        file[at] = fewer;
        match read(file) {
            Ok(blocks) => assert_eq!(blocks, read(table()).unwrap()),
            Err(error) => refusals += usize::from(error.to_string().contains("more rows than")),
        }
    }
    assert_eq!(refusals, 4);
}

proptest! {
    #![proptest_config(filterlab_testkit::seeded(512))]

    #[test]
    fn damage_is_survived_and_named(at: prop::sample::Index, byte: u8, delta: bool) {
        let mut file = if delta { delta_table() } else { table() };
        *at.get_mut(&mut file) = byte;
        match read(file) {
            Ok(blocks) => prop_assert!(blocks.iter().map(|(_, logs)| logs.len()).sum::<usize>() <= 6),
            Err(error) => prop_assert!(error.to_string().starts_with("logs")),
        }
    }
}
