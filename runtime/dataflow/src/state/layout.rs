//! What a service's state looks like, and whether what is stored still fits what is declared.

use pipesmith_core::{Result, bail};
use pipesmith_topics::wire::{self, Input};

use super::{ColumnType, ServiceState, Stored, Table};
use crate::window::Grid;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Layout {
    pub states: Vec<Schema>,
    pub grid: Option<Grid>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Schema {
    pub name: String,
    pub shape: Shape,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Counter,
    Row(Vec<Column>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Column {
    pub name: String,
    pub ty: ColumnType,
}

impl Schema {
    pub fn columns(&self) -> &[Column] {
        match &self.shape {
            Shape::Counter => &[],
            Shape::Row(columns) => columns,
        }
    }

    pub fn kind(&self) -> &'static str {
        match self.shape {
            Shape::Counter => "counter",
            Shape::Row(_) => "row",
        }
    }

    /// Refuses `declared` unless every value stored under this schema has a place in it.
    fn check_fits(&self, declared: Option<&Self>) -> Result<()> {
        let name = &self.name;
        let Some(declared) = declared else { bail!("the state {name} is stored, and no longer declared") };
        if self.kind() != declared.kind() {
            bail!("the state {name} is stored as a {}, and declared as a {}", self.kind(), declared.kind());
        }
        for Column { name: column, ty } in self.columns() {
            match declared.columns().iter().find(|declared| declared.name == *column) {
                None => bail!("the column {column} of the state {name} is stored, and no longer declared"),
                Some(declared) if declared.ty != *ty => bail!(
                    "the column {column} of the state {name} is stored as {}, and declared as {}",
                    ty.name(),
                    declared.ty.name()
                ),
                Some(_) => {}
            }
        }
        Ok(())
    }

    /// Rearranges a table's rows for `declared`. A column that is new starts empty.
    fn convert(&self, table: &mut Table, declared: &Self) {
        let origin = |column: &Column| self.columns().iter().position(|stored| stored.name == column.name);
        let origins: Vec<_> = declared.columns().iter().map(|column| (origin(column), column.ty)).collect();
        for stored in table.values_mut() {
            if let Stored::Row { cells, .. } = stored {
                *cells = origins
                    .iter()
                    .map(|(from, ty)| from.map_or(ty.empty(), |at| cells[at].clone()))
                    .collect();
            }
        }
    }
}

impl Layout {
    pub fn position(&self, name: &str) -> Option<usize> {
        self.states.iter().position(|schema| schema.name == name)
    }

    pub(super) fn empty_tables(&self) -> Vec<Table> {
        self.states.iter().map(|_| Table::default()).collect()
    }

    pub(super) fn encode(&self, out: &mut Vec<u8>) {
        wire::put_unsigned(out, self.states.len() as u64);
        for schema in &self.states {
            wire::put_bytes(out, schema.name.as_bytes());
            wire::put_bytes(out, schema.kind().as_bytes());
            wire::put_unsigned(out, schema.columns().len() as u64);
            for column in schema.columns() {
                wire::put_bytes(out, column.name.as_bytes());
                wire::put_bytes(out, column.ty.name().as_bytes());
            }
        }
        if let Some(Grid { duration, slide, offset }) = self.grid {
            [duration, slide, offset].into_iter().for_each(|millis| wire::put_signed(out, millis));
        }
    }

    pub(super) fn decode(input: &mut Input) -> Option<Self> {
        let states = (0..input.size()?).map(|_| decode_schema(input)).collect::<Option<_>>()?;
        let grid = if input.is_empty() {
            None
        } else {
            Some(Grid { duration: input.signed()?, slide: input.signed()?, offset: input.signed()? })
        };
        Some(Self { states, grid })
    }
}

fn decode_schema(input: &mut Input) -> Option<Schema> {
    let (name, kind) = (input.text()?.to_owned(), input.text()?);
    let columns = (0..input.size()?)
        .map(|_| Some(Column { name: input.text()?.to_owned(), ty: ColumnType::named(input.text()?)? }))
        .collect::<Option<_>>()?;
    match kind {
        "counter" => Some(Schema { name, shape: Shape::Counter }),
        "row" => Some(Schema { name, shape: Shape::Row(columns) }),
        _ => None,
    }
}

impl ServiceState {
    /// Moves to the layout that the dataflow now declares, unless that would lose or misread a value.
    pub fn adopt(&mut self, declared: Layout) -> Result<()> {
        if declared == self.layout {
            return Ok(());
        }
        self.check_grid(declared.grid)?;
        for (index, stored) in self.layout.states.iter().enumerate() {
            if self.open.values().chain([&self.resting]).any(|tables| tables[index].slot_count() > 0) {
                stored.check_fits(declared.position(&stored.name).map(|at| &declared.states[at]))?;
            }
        }

        for tables in self.open.values_mut().chain([&mut self.resting]) {
            let converted = declared.states.iter().map(|schema| {
                let Some(at) = self.layout.position(&schema.name) else { return Table::default() };
                self.layout.states[at].convert(&mut tables[at], schema);
                std::mem::take(&mut tables[at])
            });
            *tables = converted.collect();
        }
        if declared.grid.is_none() {
            self.progress = Default::default();
        }
        self.layout = declared;
        self.log.demand_snapshot();
        Ok(())
    }

    /// Windows may move once none is open. State can't pass between a window and no window.
    fn check_grid(&self, declared: Option<Grid>) -> Result<()> {
        let stored = self.layout.grid;
        let describe = |grid: Option<Grid>| grid.map_or("no window".to_owned(), |grid| grid.to_string());
        let (was, is) = (describe(stored), describe(declared));
        if stored != declared && !self.open.is_empty() {
            bail!(
                "it has open {was}, and now declares {is}; the old dataflow's --drain --close-windows closes them"
            );
        }
        if stored.is_some() != declared.is_some() && self.resting.iter().any(|table| table.slot_count() > 0) {
            bail!("its state was stored with {was}, and it now declares {is}");
        }
        Ok(())
    }
}
