//! Our own record of each object of one kind, which can go back to how the frame found it.

use super::prelude::*;

#[derive(Debug, thiserror::Error)]
#[error("the capture never creates {0} {1}")]
pub struct Missing(&'static str, ResourceId);

pub struct Store<T> {
    noun: &'static str,
    now: HashMap<ResourceId, T>,
    /// Those that this run has edited, as they were before. `None` until the frame starts.
    before: Option<HashMap<ResourceId, T>>,
}

impl<T: Clone> Store<T> {
    pub fn new(noun: &'static str) -> Self {
        Self { noun, now: HashMap::new(), before: None }
    }

    /// An object that the frame creates is kept between runs, and goes back to being new.
    pub fn create(&mut self, id: ResourceId, make: impl FnOnce() -> Result<T>) -> Result<()> {
        if let Entry::Vacant(place) = self.now.entry(id) {
            place.insert(make()?);
        }
        Ok(())
    }

    pub fn create_default(&mut self, id: ResourceId)
    where
        T: Default,
    {
        self.now.entry(id).or_default();
    }

    pub fn find(&self, id: ResourceId) -> Option<&T> {
        self.now.get(&id)
    }

    pub fn get(&self, id: ResourceId) -> Result<&T, Missing> {
        self.find(id).ok_or(Missing(self.noun, id))
    }

    pub fn edit(&mut self, id: ResourceId) -> Result<&mut T, Missing> {
        let object = self.now.get_mut(&id).ok_or(Missing(self.noun, id))?;
        if let Some(before) = &mut self.before {
            before.entry(id).or_insert_with(|| object.clone());
        }
        Ok(object)
    }

    pub fn all(&self) -> impl Iterator<Item = (ResourceId, &T)> {
        self.now.iter().map(|(&id, object)| (id, object))
    }

    /// The object as the frame found it. `None` until the frame starts.
    pub fn at_start(&self, id: ResourceId) -> Option<&T> {
        self.before.as_ref()?.get(&id).or_else(|| self.find(id))
    }

    /// Undoes the frame's edits, and gives each edited object as the frame left it. The first call starts the frame.
    pub fn roll_back(&mut self) -> Vec<(ResourceId, T)> {
        let before = self.before.get_or_insert_default().drain();
        before.filter_map(|(id, object)| Some((id, self.now.insert(id, object)?))).collect()
    }

    /// Changes how the frame finds an object. Only for use between runs.
    pub fn amend(&mut self, id: ResourceId) -> Result<&mut T, Missing> {
        self.now.get_mut(&id).ok_or(Missing(self.noun, id))
    }
}
