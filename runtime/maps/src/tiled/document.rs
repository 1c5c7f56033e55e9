//! The parts of Tiled's files that matter to a simulation, under their JSON names.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;
use serde_json::value::RawValue;

use crate::Value;

/// A map, a tileset or a template.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Document {
    pub orientation: String,
    pub width: i64,
    pub height: i64,
    pub tilewidth: u32,
    pub tileheight: u32,
    pub infinite: bool,
    pub layers: Vec<Layer>,
    pub tilesets: Vec<Document>,

    pub firstgid: u32,
    pub source: Option<String>,
    pub objectalignment: String,
    pub tiles: Vec<Tile>,

    pub tileset: Option<Box<Document>>,
    pub object: Option<Object>,
}

/// A layer of tiles, of objects or of other layers.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Layer {
    pub name: String,
    pub offsetx: f64,
    pub offsety: f64,
    pub encoding: String,
    pub compression: String,
    #[serde(deserialize_with = "tile_data")]
    pub data: Option<String>,
    pub chunks: Vec<Chunk>,
    pub objects: Vec<Object>,
    pub layers: Vec<Layer>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Chunk {
    pub x: i32,
    pub y: i32,
    pub width: u32,
    pub height: u32,
    #[serde(deserialize_with = "tile_data")]
    pub data: Option<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Tile {
    pub id: u32,
    pub class: Option<String>,
    pub r#type: Option<String>,
    pub properties: Vec<Property>,
}

/// What it leaves out comes from its template.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Object {
    pub id: u32,
    pub x: f64,
    pub y: f64,
    pub template: Option<String>,
    pub name: Option<String>,
    pub class: Option<String>,
    pub r#type: Option<String>,
    pub width: Option<f64>,
    pub height: Option<f64>,
    pub rotation: Option<f64>,
    pub gid: Option<u32>,
    #[serde(alias = "polygon")]
    pub polyline: Option<Vec<Point>>,
    pub properties: Vec<Property>,
}

#[derive(Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Property {
    pub name: String,
    pub r#type: String,
    pub value: Json,
}

/// Each property by name; of two with one name, the later.
pub fn values<'a>(properties: impl IntoIterator<Item = &'a Property>) -> BTreeMap<String, Value> {
    let mut values = BTreeMap::new();
    for property in properties {
        insert(&mut values, property.name.trim().to_owned(), &property.value, property.r#type == "object");
    }
    values
}

fn insert(values: &mut BTreeMap<String, Value>, name: String, json: &Json, is_reference: bool) {
    let value = match json {
        Json::Object(members) => {
            return members.iter().for_each(|(member, json)| insert(values, format!("{name}.{member}"), json, false));
        }
        Json::Bool(flag) => Value::Bool(*flag),
        Json::String(text) => Value::Text(text.clone()),
        _ => match json.as_f64() {
            Some(id) if is_reference => Value::Object(id as usize),
            Some(number) => Value::Number(number),
            None => Value::Text(json.to_string()),
        },
    };
    values.insert(name, value);
}

/// Keeps an array of numbers as the comma-separated text that XML has.
fn tile_data<'de, D: Deserializer<'de>>(json: D) -> Result<Option<String>, D::Error> {
    let raw = <&RawValue>::deserialize(json)?.get();
    match raw.strip_prefix('[') {
        Some(numbers) => Ok(Some(numbers.trim_end_matches(']').to_owned())),
        None => serde_json::from_str(raw).map_err(serde::de::Error::custom),
    }
}
