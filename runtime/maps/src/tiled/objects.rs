//! Completes each object from its template and its tile, and places it in whole pixels.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::document::{Object, values};
use super::tilesets::Tilesets;
use super::{Leaf, follow};
use crate::source::Source;
use crate::{MapError, MapObject, Open, Value, object_place};

/// `origin` is the pixel of Tiled's at which the map starts.
pub fn collect(
    source: &Source,
    leaves: &[Leaf],
    tilesets: &Tilesets,
    origin: [f64; 2],
    open: Open,
) -> Result<Vec<MapObject>, MapError> {
    let plain = Template::default();
    let mut templates = BTreeMap::new();
    let mut objects = Vec::new();
    for leaf in leaves {
        for object in &leaf.layer.objects {
            let place = object_place(object.id, object.name.as_deref().unwrap_or(""));
            let template = match object.template.as_ref().map(|path| templates.entry(path)) {
                None => &plain,
                Some(Entry::Occupied(known)) => known.into_mut(),
                Some(Entry::Vacant(new)) => {
                    let template = Template::load(&source.path, &place, new.key(), open)?;
                    new.insert(template)
                }
            };
            let shift = [leaf.offset[0] - origin[0], leaf.offset[1] - origin[1]];
            objects.push(complete(object, template, tilesets, shift).map_err(|cause| source.error(place, cause))?);
        }
    }
    link(source, &mut objects)?;
    Ok(objects)
}

const MAX_PIXELS: f64 = 16_000_000.0;

#[derive(Default)]
struct Template {
    object: Object,
    tilesets: Tilesets,
}

impl Template {
    fn load(from: &str, place: &str, relative: &str, open: Open) -> Result<Self, MapError> {
        let (path, document) = follow(from, place, relative, open)?;
        let tilesets = Tilesets::load(&path, document.tileset.as_deref(), open)?;
        let object = document.object.ok_or_else(|| MapError::new(&path, "", "the template has no object"))?;
        Ok(Self { object, tilesets })
    }
}

fn complete(own: &Object, template: &Template, tilesets: &Tilesets, shift: [f64; 2]) -> Result<MapObject, String> {
    let base = &template.object;
    let picture = own.gid.map(|gid| (gid, tilesets)).or(base.gid.map(|gid| (gid, &template.tilesets)));
    let tile = picture.and_then(|(gid, tilesets)| tilesets.meaning(gid)).map(|meaning| &meaning.tile);
    let anchor = picture.map_or([0.0; 2], |(gid, tilesets)| tilesets.anchor(gid));
    let size = [own.width.or(base.width), own.height.or(base.height)].map(Option::unwrap_or_default);

    let (sin, cos) = libm::sincos(own.rotation.or(base.rotation).unwrap_or(0.0).to_radians());
    let placed = |x: f64, y: f64| [own.x + shift[0] + x * cos - y * sin, own.y + shift[1] + x * sin + y * cos];
    let center = placed(size[0] * (0.5 - anchor[0]), size[1] * (0.5 - anchor[1]));
    let vertices = own.polyline.as_ref().or(base.polyline.as_ref()).into_iter().flatten();

    let tile_classes = tile.into_iter().flat_map(|tile| [&tile.class, &tile.r#type]);
    let mut classes = [&own.class, &own.r#type, &base.class, &base.r#type].into_iter().chain(tile_classes).flatten();
    let inherited = tile.into_iter().flat_map(|tile| &tile.properties).chain(&base.properties);
    Ok(MapObject {
        id: own.id,
        name: own.name.as_ref().or(base.name.as_ref()).cloned().unwrap_or_default(),
        class: classes.find(|class| !class.is_empty()).map_or("", |class| class.trim()).to_owned(),
        corner: pixels([center[0] - size[0] / 2.0, center[1] - size[1] / 2.0])?,
        size: pixels(size)?,
        points: vertices.map(|point| pixels(placed(point.x, point.y))).collect::<Result<_, _>>()?,
        properties: values(inherited.chain(&own.properties)).into_iter().collect(),
    })
}

fn pixels(pair: [f64; 2]) -> Result<[i32; 2], String> {
    if pair.iter().all(|pixels| pixels.abs() <= MAX_PIXELS) {
        Ok(pair.map(|pixels| pixels.round() as i32))
    } else {
        Err(format!("({}, {}) is past the limit of ±16,000,000 pixels", pair[0], pair[1]))
    }
}

/// Turns Tiled's numbers for objects into indices.
fn link(source: &Source, objects: &mut [MapObject]) -> Result<(), MapError> {
    let indices: BTreeMap<_, _> = objects.iter().map(|object| object.id as usize).zip(0..).collect();
    for object in objects {
        object.properties.retain(|property| property.1 != Value::Object(0));
        for (name, value) in &mut object.properties {
            let Value::Object(id) = value else { continue };
            let gone = || format!("`{name}` refers to object {id}, which is gone");
            *id = *indices.get(id).ok_or_else(|| source.error(object_place(object.id, &object.name), gone()))?;
        }
    }
    Ok(())
}
