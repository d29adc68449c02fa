//! Parquet, in and out.

use std::fs::{self, File};
use std::sync::Arc;

use arrow_array::{ArrayRef, BinaryArray, Float64Array, RecordBatch, StringArray, StructArray};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::basic::Compression;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use serde_json::{Value, json};

use crate::harness::{Folder, json_lines};
use crate::stand_ins::{Engines, Services, samples};

pub fn file_of(batch: &RecordBatch) -> Vec<u8> {
    let properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(Default::default()))
        .set_max_row_group_row_count(Some(100))
        .set_key_value_metadata(Some(vec![KeyValue::new("huggingface".into(), "{}".to_owned())]));
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build())).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

pub fn parquet(rows: &[Value]) -> Vec<u8> {
    let schema = arrow_json::reader::infer_json_schema_from_iterator(rows.iter().map(Ok)).unwrap();
    let mut decoder = arrow_json::ReaderBuilder::new(schema.into()).build_decoder().unwrap();
    decoder.serialize(rows).unwrap();
    file_of(&decoder.flush().unwrap().unwrap())
}

fn open(folder: &Folder, name: &str) -> ParquetRecordBatchReaderBuilder<File> {
    ParquetRecordBatchReaderBuilder::try_new(File::open(folder.path(name)).unwrap()).unwrap()
}

pub fn rows_of(folder: &Folder, name: &str) -> Vec<Value> {
    let builder = arrow_json::WriterBuilder::new().with_explicit_nulls(true);
    let mut writer = builder.build::<_, arrow_json::writer::LineDelimited>(Vec::new());
    open(folder, name).build().unwrap().for_each(|batch| writer.write(&batch.unwrap()).unwrap());
    json_lines(&String::from_utf8(writer.into_inner()).unwrap())
}

#[test]
fn a_noisy_copy_keeps_the_schema_the_nulls_the_nested_columns_and_the_metadata() {
    let folder = Folder::new();
    let rows = |shop: &str| {
        let row = |id: u32| {
            let text = format!("第{id}家{shop}");
            json!({ "id": id, "text": text, "asr": format!("第{id}家書電"), "more": id.is_multiple_of(3).then(|| json!({ "list": [id, null] })) })
        };
        Vec::from_iter((0..300).map(row))
    };
    folder.write("a.parquet", parquet(&rows("書店"))).ok("score a.parquet");
    fs::rename(folder.path("a.parquet"), folder.path("moved.parquet")).unwrap();
    folder.ok("export --replace --out b.parquet");
    assert_eq!(rows_of(&folder, "b.parquet"), rows("書電"));
    let [before, after] = ["moved.parquet", "b.parquet"].map(|name| {
        let metadata = Arc::clone(open(&folder, name).metadata());
        let file = metadata.file_metadata();
        (
            file.schema().clone(),
            file.key_value_metadata().cloned(),
            metadata.num_row_groups(),
            metadata.row_group(0).column(0).compression(),
        )
    });
    assert_eq!(before, after);
    folder.ok("export --replace --where id=7 --where id=299 --out c.parquet");
    assert_eq!(rows_of(&folder, "c.parquet"), [7, 299].map(|id| rows("書電").swap_remove(id)));
    folder.run("export --replace --out b.csv").exits(2).says("should end in .parquet");
}

#[test]
fn paths_and_spans_reach_into_its_nested_columns() {
    let folder = Folder::new();
    let engines = Services::start(&folder, || ()).options;
    let row = |shop: &str| json!({ "context": format!("是{shop}"), "choices": [shop, "好"], "answers": { "text": [shop], "answer_start": [1] } });
    folder.write("a.parquet", parquet(&[row("書店")]));
    folder.ok(&format!("run a.parquet --text-column context,$.choices[*] --spans squad {engines}")).says("3 done");
    folder.ok("export --replace --lost-spans mark --out b.parquet");
    let mut marked = row("書電");
    marked["lost_spans"] = 0.into();
    assert_eq!(rows_of(&folder, "b.parquet"), [marked]);
}

#[test]
fn an_audio_column_of_the_hub_is_a_recording_and_its_bytes_come_back() {
    let folder = Folder::new();
    folder.write_wav("a.wav", 16_000, &samples("花店"));
    let wav = fs::read(folder.path("a.wav")).unwrap();
    let bytes: ArrayRef = Arc::new(BinaryArray::from(vec![Some(&wav[..]), None, None]));
    let paths: ArrayRef = Arc::new(StringArray::from(vec![None, Some("a.wav"), None]));
    let audio: ArrayRef = Arc::new(StructArray::try_from(vec![("bytes", bytes), ("path", paths)]).unwrap());
    let (texts, odd) = (StringArray::from(vec!["書店"; 3]), Float64Array::from(vec![f64::NAN, f64::INFINITY, 0.1]));
    let batch =
        RecordBatch::try_from_iter([("audio", audio), ("sentence", Arc::new(texts)), ("odd", Arc::new(odd))]).unwrap();
    folder.write("a.parquet", file_of(&batch));
    assert_eq!(folder.job("a.parquet", |job| Engines::default().install(job)).unwrap().takes, 3);
    assert_eq!(folder.sql("SELECT asr_text FROM pairs"), ["花電", "花電", "書電"]);
    folder.ok("export --replace --out b.parquet");
    let after = open(&folder, "b.parquet").build().unwrap().next().unwrap().unwrap();
    assert_eq!([after.column(0), after.column(2)], [batch.column(0), batch.column(2)]);
}

#[test]
fn any_run_can_be_exported_with_one_type_for_each_column() {
    let folder = Folder::new();
    let rows = [json!({ "n": 1, "tags": ["a"], "mixed": [1] }), json!({ "n": 2.5, "mixed": "x" })].map(|mut row| {
        (row["text"], row["asr_text"]) = ("書店".into(), "書電".into());
        format!("{row}\n")
    });
    folder.write("a.jsonl", rows.concat()).ok("score a.jsonl");
    folder.ok("export --out a.parquet").says("[\"mixed\"]");
    let first = &rows_of(&folder, "a.parquet")[0];
    let cells = ["asr_text", "errors", "cer", "voice", "flags", "n", "tags", "mixed"].map(|name| first[name].clone());
    assert_eq!(json!(cells), json!(["書電", 1, 0.5, null, [], 1.0, ["a"], "[1]"]));
    folder.ok("score a.parquet --name again").says("2 scored");
}

#[test]
fn a_damaged_file_is_refused_or_read_and_never_a_crash() {
    let folder = Folder::new();
    let whole = parquet(&vec![json!({ "text": "書店", "asr_text": "書電", "list": [1, 2] }); 3]);
    folder
        .write("a.parquet", &whole[..whole.len() - 9])
        .run("score a.parquet")
        .exits(2)
        .says("a.parquet: it is not a readable Parquet file");
    let mut refused = 0;
    for at in 0..whole.len() {
        let mut damaged = whole.clone();
        damaged[at] ^= 0x55;
        if let Err(error) = mishear::Pairs::read(folder.write("a.parquet", damaged).path("a.parquet")) {
            assert!(error.to_string().contains("a.parquet"), "{error}");
            refused += 1;
        }
    }
    assert!(refused > 100);
    folder.write("b.parquet", parquet(&[json!({ "text": 1, "asr_text": "一" })]));
    folder.run("score b.parquet").exits(1).says("b.parquet, row 1: \"text\" is not a column of strings");
}

#[test]
fn an_audio_feature_of_any_name_is_a_recording_and_an_image_is_not() {
    let folder = Folder::new();
    folder.write_wav("a.wav", 16_000, &samples("花店"));
    let feature = |bytes: &[u8]| -> ArrayRef {
        let (bytes, path) = (BinaryArray::from(vec![bytes]), StringArray::from(vec![None::<&str>]));
        Arc::new(StructArray::try_from(vec![("bytes", Arc::new(bytes) as ArrayRef), ("path", Arc::new(path))]).unwrap())
    };
    let (image, text) =
        (("image", feature(b"\x89PNG")), ("text", Arc::new(StringArray::from(vec!["書店"])) as ArrayRef));
    let speech = ("question", feature(&fs::read(folder.path("a.wav")).unwrap()));
    for (name, columns) in [("a.parquet", vec![image.clone(), speech, text.clone()]), ("b.parquet", vec![image, text])]
    {
        folder.write(name, file_of(&RecordBatch::try_from_iter(columns).unwrap()));
        assert_eq!(folder.job(name, |job| Engines::default().install(job)).unwrap().pending, 0);
    }
    assert_eq!(folder.sql("SELECT asr_text FROM pairs ORDER BY run"), ["花電", "書電"]);
}

#[test]
fn a_map_may_have_integer_keys() {
    use arrow_array::builder::{Int32Builder, MapBuilder, UInt64Builder};
    let mut map = MapBuilder::new(None, Int32Builder::new(), UInt64Builder::new());
    map.keys().append_slice(&[-1, 2]);
    map.values().extend([Some(u64::MAX), None]);
    map.append(true).unwrap();
    let text = |text| Arc::new(StringArray::from(vec![text])) as ArrayRef;
    let columns = [("text", text("書店")), ("asr_text", text("書電")), ("votes", Arc::new(map.finish()))];
    let folder = Folder::new();
    folder.write("a.parquet", file_of(&RecordBatch::try_from_iter(columns).unwrap())).ok("score a.parquet");
    assert_eq!(folder.ok("export").json()["votes"], json!({ "-1": u64::MAX, "2": null }));
}

#[test]
fn int96_keeps_far_dates_and_nanoseconds() {
    use parquet::data_type::{ByteArrayType, Int96, Int96Type};
    let schema = "message m { required binary text (STRING); required binary asr_text (STRING);
        required int96 near; required group inner { required int96 far; } }";
    let schema = Arc::new(parquet::schema::parser::parse_message_type(schema).unwrap());
    let mut file = parquet::file::writer::SerializedFileWriter::new(Vec::new(), schema, Default::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    for text in ["書店", "書電"] {
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<ByteArrayType>().write_batch(&[text.into()], None, None).unwrap();
        column.close().unwrap();
    }
    // Nanoseconds into the day, and the Julian day.
    for time in [[1, 0, 2_440_588], [1000, 0, 5_373_484]] {
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<Int96Type>().write_batch(&[Int96::from(time.to_vec())], None, None).unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    let folder = Folder::new();
    folder.write("a.parquet", file.into_inner().unwrap()).ok("score a.parquet");
    folder.ok("export --out b.parquet");
    for take in [folder.ok("export").json(), rows_of(&folder, "b.parquet").remove(0)] {
        assert_eq!(
            [&take["near"], &take["inner"]["far"]],
            ["1970-01-01T00:00:00.000000001", "9999-12-31T00:00:00.000001"]
        );
    }
}
