//! Each format as people save it, and the message for each way in which a file can be wrong.

use std::io::Write;

use base64::Engine;
use ludic_maps::{MapFile, Value};

fn read(files: &[(&str, &str)]) -> Result<MapFile, String> {
    let open = |path: &str| Ok(files.iter().find(|file| file.0 == path).map(|file| file.1.as_bytes().to_vec()));
    ludic_maps::read(files[0].0, &open).map_err(|error| error.to_string())
}

fn rows(files: &[(&str, &str)]) -> Vec<String> {
    let tiles = read(files).unwrap().tiles;
    tiles.glyphs().chunks(tiles.width() as usize).map(String::from_utf16_lossy).collect()
}

fn refusal(path: &str, text: &str) -> String {
    read(&[(path, text)]).unwrap_err()
}

fn tmx(inside: &str) -> String {
    format!(r#"<map orientation="orthogonal" width="3" height="2" tilewidth="16" tileheight="16">{inside}</map>"#)
}

fn tmj(inside: &str) -> String {
    format!(r#"{{"orientation":"orthogonal","width":3,"height":2,"tilewidth":16,"tileheight":16,{inside}}}"#)
}

fn as_windows_saves_it(text: &str) -> String {
    format!("\u{feff}{}\r\n\r\n  \r\n", text.replace('\n', "\r\n"))
}

#[test]
fn plain_text_loads_the_same_however_it_is_saved() {
    let clean = "#é#\n#  \n###";
    for text in [clean, &as_windows_saves_it(clean), "#é#  \n#  \n###\t\n"] {
        assert_eq!(rows(&[("a.txt", text)]), ["#é#", "#  ", "###"]);
    }
    let utf16: Vec<u8> = as_windows_saves_it(clean).encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(ludic_maps::read("a.txt", &|_| Ok(Some(utf16.clone()))).ok(), read(&[("a.txt", clean)]).ok());
}

#[test]
fn moving_ai_obstacles_become_walls() {
    let text = "type octile\nheight 2\nwidth 3\nmap\n.T@\nSWO";
    assert_eq!(rows(&[("a.map", text)]), [".##", "S##"]);
    assert_eq!(rows(&[("A.MAP", &as_windows_saves_it(&text.to_uppercase()))]), [".##", "S##"]);
    assert_eq!(rows(&[("plain.map", "T.\n.#")]), ["T.", ".#"]);
}

#[test]
fn text_faults_name_file_place_and_cause() {
    assert_eq!(refusal("a.txt", "###\n##\n###"), "a.txt, line 2: the row has 2 tiles, but the map is 3 wide");
    assert_eq!(refusal("a.txt", "###\n####"), "a.txt, line 2: the row has 4 tiles, but the map is 3 wide");
    assert_eq!(refusal("a.txt", "\n"), "a.txt, line 1: the map is 0 × 0 tiles, and needs at least one");
    assert_eq!(
        refusal("a.map", "type octile\nheight 2\nwidth 1\nmap\n."),
        "a.map, line 5: the map has 1 rows, but its header says 2"
    );
    assert_eq!(ludic_maps::read("a.txt", &|_| Ok(None)).unwrap_err().to_string(), "a.txt: there is no such file");
}

#[test]
fn the_size_limit_holds_at_its_edge() {
    assert_eq!(rows(&[("a.txt", &".".repeat(8192))])[0].len(), 8192);
    assert_eq!(
        refusal("a.txt", &".".repeat(8193)),
        "a.txt, line 1: the map is 8193 × 1 tiles, past the limit of 8192 × 8192"
    );
    assert_eq!(
        refusal("a.tmx", &tmx("").replace(r#""3""#, r#""9000000000""#)),
        "a.tmx, map size: the map is 9000000000 × 2 tiles, past the limit of 8192 × 8192"
    );
}

#[test]
fn every_encoding_loads_the_same_and_flipped_walls_block() {
    let gids = [1, 0, 0x8000_0001u32, 0, 0xe000_0001, 0];
    let bytes: Vec<u8> = gids.iter().flat_map(|gid| gid.to_le_bytes()).collect();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
    gzip.write_all(&bytes).unwrap();
    zlib.write_all(&bytes).unwrap();
    let zstd = zstd::encode_all(&bytes[..], 0).unwrap();

    let csv = gids.map(|gid| gid.to_string()).join(",\n");
    let mut xml = vec![format!(r#"<data encoding="csv">{csv}</data>"#)];
    xml.push(format!("<data>{}</data>", gids.map(|gid| format!(r#"<tile gid="{gid}"/>"#)).concat()));
    let mut json = vec![format!(r#""data":[{csv}]"#)];
    for (name, packed) in
        [("", bytes), ("gzip", gzip.finish().unwrap()), ("zlib", zlib.finish().unwrap()), ("zstd", zstd)]
    {
        let text = base64::prelude::BASE64_STANDARD.encode(packed);
        xml.push(format!("<data encoding=\"base64\" compression=\"{name}\">\n {text}\n</data>"));
        json.push(format!(r#""encoding":"base64","compression":"{name}","data":"{}""#, text.replace('/', "\\/")));
    }
    let xml = xml.iter().map(|data| ("a.TMX", tmx(&format!(r#"<layer name="Walls">{data}</layer>"#))));
    let json = json.iter().map(|data| ("a.tmj", tmj(&format!(r#""layers":[{{"name":"WALLS",{data}}}]"#))));
    for (path, text) in xml.chain(json) {
        assert_eq!(rows(&[(path, &as_windows_saves_it(&text))]), ["# #", " # "], "{text}");
    }
}

const TILESET: &str = r#"<tileset name="ground">
 <tile id="0"><properties><property name="Glyph" value="~"/></properties></tile>
 <tile id="1"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="2" type="Chest"><properties><property name="Loot.gold" type="int" value="5"/></properties></tile>
</tileset>"#;

#[test]
fn tiles_take_their_meaning_from_a_tileset_in_either_format() {
    let map = tmj(r#""tilesets":[{"firstgid":5,"source":"../art/ground.tsx"}],
        "layers":[{"data":[6,6,0,0,8,0]},{"layers":[{"data":[5,0,5,0,0,1073741830]}]}]"#);
    assert_eq!(rows(&[("levels/a.tmj", &map), ("art/ground.tsx", TILESET)]), ["##~", "  #"]);
}

#[test]
fn an_infinite_map_starts_at_its_first_tile_and_objects_move_with_it() {
    let map = tmx(r#"<layer name="walls"><data encoding="csv">
        <chunk x="-2" y="0" width="2" height="1">0,1</chunk><chunk x="2" y="1" width="4" height="1">0,1,0,0</chunk>
        </data></layer><objectgroup><object id="1" x="-16" y="4"/></objectgroup>"#)
    .replace("<map", r#"<map infinite="1""#);
    assert_eq!(rows(&[("a.tmx", &map)]), ["#    ", "    #"]);
    assert_eq!(read(&[("a.tmx", &map)]).unwrap().objects[0].corner, [0, 4]);
}

#[test]
fn objects_are_the_same_in_xml_and_json_with_class_or_type() {
    let template = r#"<template><object type="Guard" width="8" height="8"><properties>
        <property name="Vision.angle" type="int" value="90"/><property name="Vision.fov" type="int" value="60"/>
        </properties></object></template>"#;
    let xml = tmx(r#"<tileset firstgid="1" source="t.tsx"/><objectgroup offsetx="100">
        <object id="1" template="g.tx" x="1.6" y="2"><properties>
          <property name="Route.points" type="object" value="2"/>
          <property name="Vision" type="class"><properties><property name="angle" type="int" value="180"/></properties></property>
        </properties></object>
        <object id="2" class="Lane" x="10" y="10" rotation="90"><polyline points="0,0 20,0"/></object>
        <object id="3" gid="3" x="0" y="32" width="16" height="16"/></objectgroup>"#);
    let json = tmj(r#""tilesets":[{"firstgid":1,"source":"t.tsx"}],"layers":[{"offsetx":100,"objects":[
        {"id":1,"template":"g.tx","x":1.6,"y":2,"properties":[
          {"name":"Route.points","type":"object","value":2},{"name":"Vision","type":"class","value":{"angle":180}}]},
        {"id":2,"type":"Lane","x":10,"y":10,"rotation":90,"polyline":[{"x":0,"y":0},{"x":20,"y":0}]},
        {"id":3,"type":"","gid":3,"x":0,"y":32,"width":16,"height":16}]}]"#);
    let load = |path, text| read(&[(path, text), ("t.tsx", TILESET), ("g.tx", template)]).unwrap();
    let map = load("a.tmx", &xml);
    assert_eq!(map, load("a.tmj", &json));

    let [guard, lane, chest] = &map.objects[..] else { panic!("{:?}", map.objects) };
    assert_eq!((guard.class.as_str(), guard.corner, guard.size), ("Guard", [102, 2], [8, 8]));
    let wanted = [
        ("Route.points", Value::Object(1)),
        ("Vision.angle", Value::Number(180.0)),
        ("Vision.fov", Value::Number(60.0)),
    ];
    assert_eq!(guard.properties, wanted.map(|(name, value)| (name.to_owned(), value)));
    assert_eq!(lane.points, [[110, 10], [110, 30]]);
    assert_eq!((chest.class.as_str(), chest.corner, chest.properties.len()), ("Chest", [100, 16], 1));
}

#[test]
fn tiled_faults_name_file_place_and_cause() {
    let reference = r#"<objectgroup><object id="4" name="Bo"><properties>
        <property name="Route.points" type="object" value="9"/></properties></object></objectgroup>"#;
    let cases = [
        (
            tmx("").replace("orthogonal", "isometric"),
            "orientation: the map is isometric, and only orthogonal maps can be loaded",
        ),
        (tmx(r#"<tileset firstgid="1" source="t.tsx"/>"#), "tileset 1: cannot read `t.tsx`: there is no such file"),
        (
            tmx(r#"<layer name="a"><data encoding="csv">1,1</data></layer>"#),
            "layer `a`: it has 2 tiles, but 3 × 2 needs 6",
        ),
        (tmx("\n<objectgroup><object x=\"left\"/></objectgroup>"), "line 2, column 14: `left` is not a valid `x`"),
        (tmx(reference), "object 4 `Bo`: `Route.points` refers to object 9, which is gone"),
        ("{\n\"width\": true}".to_owned(), "line 2, column 13: invalid type: boolean `true`, expected i64"),
    ];
    for (text, message) in cases {
        assert_eq!(refusal("a.tmx", &text), format!("a.tmx, {message}"));
    }
}

#[test]
fn deep_nesting_is_refused() {
    let message = refusal("a.tmx", &tmx(&("<group>".repeat(100_000) + &"</group>".repeat(100_000))));
    assert!(message.contains("nested past 100 levels"), "{message}");
}
