//! Fills a [`Document`] from Tiled's XML.

use std::str::FromStr;

use roxmltree::{Node, ParsingOptions, TextPos};
use serde_json::Value as Json;

use super::document::{Chunk, Document, Layer, Object, Point, Property, Tile};
use crate::MapError;
use crate::source::Source;

type Parsed<T> = Result<T, MapError>;

pub fn parse(source: &Source) -> Parsed<Document> {
    // Older versions of Tiled write a DOCTYPE.
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let tree = roxmltree::Document::parse_with_options(&source.text, options)
        .map_err(|error| source.error(place(error.pos()), format!("the XML is damaged: {error}")))?;
    document(Element { node: tree.root_element(), source, depth: 0 })
}

const MAX_DEPTH: u32 = 100;

fn document(root: Element) -> Parsed<Document> {
    Ok(Document {
        orientation: root.or_default("orientation")?,
        width: root.or_default("width")?,
        height: root.or_default("height")?,
        tilewidth: root.or_default("tilewidth")?,
        tileheight: root.or_default("tileheight")?,
        infinite: root.node.attribute("infinite") == Some("1"),
        layers: root.each(LAYERS, layer)?,
        tilesets: root.each(&["tileset"], document)?,
        firstgid: root.or_default("firstgid")?,
        source: root.get("source")?,
        objectalignment: root.or_default("objectalignment")?,
        tiles: root.each(&["tile"], tile)?,
        tileset: if root.node.has_tag_name("template") {
            root.one(&["tileset"], document)?.map(Box::new)
        } else {
            None
        },
        object: root.one(&["object"], object)?,
    })
}

const LAYERS: &[&str] = &["layer", "objectgroup", "group"];

fn layer(element: Element) -> Parsed<Layer> {
    let mut layer = Layer {
        name: element.or_default("name")?,
        offsetx: element.or_default("offsetx")?,
        offsety: element.or_default("offsety")?,
        objects: element.each(&["object"], object)?,
        layers: element.each(LAYERS, layer)?,
        ..Layer::default()
    };
    if let Some(data) = element.one(&["data"], Ok)? {
        layer.encoding = data.or_default("encoding")?;
        layer.compression = data.or_default("compression")?;
        layer.chunks = data.each(&["chunk"], chunk)?;
        layer.data = tile_data(data)?;
    }
    Ok(layer)
}

fn chunk(element: Element) -> Parsed<Chunk> {
    Ok(Chunk {
        x: element.or_default("x")?,
        y: element.or_default("y")?,
        width: element.or_default("width")?,
        height: element.or_default("height")?,
        data: tile_data(element)?,
    })
}

/// The oldest encoding, an element for each tile, becomes comma-separated text.
fn tile_data(element: Element) -> Parsed<Option<String>> {
    let tiles = element.each(&["tile"], |tile| Ok(tile.node.attribute("gid").unwrap_or("0")))?;
    Ok(if tiles.is_empty() { element.node.text().map(str::to_owned) } else { Some(tiles.join(",")) })
}

fn tile(element: Element) -> Parsed<Tile> {
    Ok(Tile {
        id: element.or_default("id")?,
        class: element.get("class")?,
        r#type: element.get("type")?,
        properties: properties(element)?,
    })
}

fn object(element: Element) -> Parsed<Object> {
    Ok(Object {
        id: element.or_default("id")?,
        x: element.or_default("x")?,
        y: element.or_default("y")?,
        template: element.get("template")?,
        name: element.get("name")?,
        class: element.get("class")?,
        r#type: element.get("type")?,
        width: element.get("width")?,
        height: element.get("height")?,
        rotation: element.get("rotation")?,
        gid: element.get("gid")?,
        polyline: element.one(&["polyline", "polygon"], points)?,
        properties: properties(element)?,
    })
}

fn points(element: Element) -> Parsed<Vec<Point>> {
    let point = |pair: &str| {
        let (x, y) = pair.split_once(',')?;
        Some(Point { x: x.parse().ok()?, y: y.parse().ok()? })
    };
    let pairs = element.node.attribute("points").unwrap_or("").split_whitespace();
    pairs.map(|pair| point(pair).ok_or_else(|| element.error(format!("`{pair}` is not a point")))).collect()
}

fn properties(owner: Element) -> Parsed<Vec<Property>> {
    Ok(owner.one(&["properties"], |list| list.each(&["property"], property))?.unwrap_or_default())
}

fn property(element: Element) -> Parsed<Property> {
    let r#type: String = element.or_default("type")?;
    let text = element.node.attribute("value").or(element.node.text()).unwrap_or("");
    let value = match r#type.as_str() {
        "class" => Json::Object(properties(element)?.into_iter().map(|member| (member.name, member.value)).collect()),
        "bool" => (text == "1" || text.eq_ignore_ascii_case("true")).into(),
        "int" | "float" | "object" => element.or_default::<f64>("value")?.into(),
        _ => text.into(),
    };
    Ok(Property { name: element.or_default("name")?, r#type, value })
}

#[derive(Clone, Copy)]
struct Element<'a> {
    node: Node<'a, 'a>,
    source: &'a Source,
    depth: u32,
}

impl Element<'_> {
    fn get<T: FromStr>(self, name: &str) -> Parsed<Option<T>> {
        let parse = |text: &str| text.parse().map_err(|_| self.error(format!("`{text}` is not a valid `{name}`")));
        self.node.attribute(name).map(parse).transpose()
    }

    fn or_default<T: FromStr + Default>(self, name: &str) -> Parsed<T> {
        Ok(self.get(name)?.unwrap_or_default())
    }

    fn each<T>(self, tags: &[&str], read: impl Fn(Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if self.depth > MAX_DEPTH {
            return Err(self.error(format!("elements are nested past {MAX_DEPTH} levels")));
        }
        let children = self.node.children().filter(|node| tags.contains(&node.tag_name().name()));
        children.map(|node| read(Self { node, depth: self.depth + 1, ..self })).collect()
    }

    fn one<T>(self, tags: &[&str], read: impl Fn(Self) -> Parsed<T>) -> Parsed<Option<T>> {
        Ok(self.each(tags, read)?.pop())
    }

    fn error(self, cause: String) -> MapError {
        self.source.error(place(self.node.document().text_pos_at(self.node.range().start)), cause)
    }
}

fn place(at: TextPos) -> String {
    format!("line {}, column {}", at.row, at.col)
}
