//! The Python module `maze._core`. Each function converts its arguments, makes one call and
//! converts the result. `_core.pyi` gives the types.

use pyo3::pymodule;

#[pymodule]
mod _core {
    use std::collections::BTreeMap;
    use std::ffi::OsString;
    use std::num::NonZero;

    use pyo3::IntoPyObjectExt;
    use pyo3::exceptions::{PyMemoryError, PyValueError};
    use pyo3::prelude::*;
    use pyo3::pybacked::PyBackedStr;
    use pyo3::types::{PyBytes, PyString, PyTuple};

    use crate::groups::Group;
    use crate::parse::{Fault, Limits};
    use crate::places::LONGEST_SIDE;
    use crate::report::push_sentence;
    use crate::room::{NoRoom, ask_for_room};
    use crate::routes::Route;
    use crate::shapes::Shapes;
    use crate::template::{Section, document};
    use crate::{analysis, files, generators, threads};

    /// The heading, the kind of shape and the pattern of each section of a drawing.
    type Sections = Vec<(PyBackedStr, PyBackedStr, PyBackedStr)>;
    /// The problem with each invalid file, by the index of its path.
    type Faults = BTreeMap<usize, Py<PyAny>>;

    /// Below this many bytes or points, handing over the GIL would cost more than the work.
    const LONG_WORK: usize = 1 << 14;
    /// The memory to check for in advance, because PyO3 panics if Python cannot allocate an object.
    const BYTES_A_PLACE_IN_A_LIST: usize = 96;

    impl From<NoRoom> for PyErr {
        fn from(NoRoom(bytes): NoRoom) -> Self {
            PyMemoryError::new_err(format!("this needs {} MB more", bytes.div_ceil(1_000_000)))
        }
    }

    fn work<T: Send>(py: Python<'_>, size: usize, job: impl FnOnce() -> T + Send) -> T {
        if size < LONG_WORK { job() } else { py.detach(job) }
    }

    fn limits_from((width, height, bytes): (usize, usize, usize)) -> Limits {
        Limits { width: width.min(LONGEST_SIDE), height: height.min(LONGEST_SIDE), bytes }
    }

    #[pyclass(frozen, module = "maze._core")]
    struct Analysis(Box<analysis::Analysis>);

    impl Analysis {
        fn size(&self) -> usize {
            self.width() * self.height()
        }

        fn find(&self, kind: &str) -> PyResult<Shapes> {
            let unknown = || PyValueError::new_err(format!("unknown kind of shape: {kind}"));
            self.0.shapes(kind)?.ok_or_else(unknown)
        }

        fn drawing(&self, sections: &Sections, tail: &str) -> PyResult<Vec<u8>> {
            let sections = sections.iter().map(|(heading, kind, pattern)| {
                let unfit = || PyValueError::new_err(format!("unfit pattern: {pattern}"));
                Section::new(heading, pattern, self.find(kind)?).ok_or_else(unfit)
            });
            Ok(document(&sections.collect::<PyResult<Vec<_>>>()?, tail)?)
        }
    }

    #[pymethods]
    impl Analysis {
        #[getter]
        fn width(&self) -> usize {
            self.0.points.width()
        }

        #[getter]
        fn height(&self) -> usize {
            self.0.points.height()
        }

        #[getter]
        fn digits(&self) -> Vec<u8> {
            self.0.points.digits()
        }

        #[getter]
        fn counts<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
            PyTuple::new(py, self.0.counts)
        }

        fn coordinates(&self, py: Python<'_>, kind: &str) -> PyResult<Vec<i32>> {
            let shapes = work(py, self.size(), || self.find(kind))?;
            ask_for_room(shapes.places.len() * BYTES_A_PLACE_IN_A_LIST)?;
            let first = i32::from(shapes.are_cells);
            Ok(shapes.places.as_flattened().iter().map(|&c| i32::from(c) - first).collect())
        }

        fn draw<'py>(
            &self,
            py: Python<'py>,
            sections: Sections,
            tail: &str,
        ) -> PyResult<Bound<'py, PyString>> {
            let drawing = work(py, self.size(), || self.drawing(&sections, tail))?;
            PyString::from_bytes(py, &drawing)
        }

        #[cfg_attr(not(unix), allow(unused_variables))]
        fn try_to_save(
            &self,
            py: Python<'_>,
            sections: Sections,
            tail: &str,
            path: &Bound<'_, PyAny>,
            source: &Bound<'_, PyAny>,
        ) -> PyResult<bool> {
            #[cfg(unix)]
            if let (Ok(path), Ok(source)) =
                (path.extract::<OsString>(), source.extract::<Option<OsString>>())
            {
                let (path, source) = (path.as_ref(), source.as_ref().map(AsRef::as_ref));
                return py.detach(|| {
                    Ok(crate::save::save(path, &self.drawing(&sections, tail)?, source).is_ok())
                });
            }
            Ok(false)
        }

        fn report(&self, sentences: &Bound<'_, PyTuple>) -> PyResult<String> {
            let mut report = String::with_capacity(512);
            for (forms, count) in sentences.iter_borrowed().zip(self.0.counts) {
                let sentence = forms.cast::<PyTuple>()?;
                let sentence = sentence.get_borrowed_item(count.min(2) as usize)?;
                push_sentence(&mut report, sentence.extract()?, count);
            }
            Ok(report)
        }

        fn sets(&self, py: Python<'_>, kind: &str) -> PyResult<Vec<Group>> {
            let unknown = || PyValueError::new_err(format!("unknown kind of set: {kind}"));
            work(py, self.size(), || self.0.groups(kind))?.ok_or_else(unknown)
        }

        fn paths(&self, py: Python<'_>) -> PyResult<Vec<Group>> {
            Ok(work(py, self.size(), || self.0.paths())?)
        }
    }

    fn convert(
        py: Python<'_>,
        outcome: Result<Box<analysis::Analysis>, Fault>,
    ) -> PyResult<Py<PyAny>> {
        match outcome {
            Ok(analysis) => Analysis(analysis).into_py_any(py),
            Err(Fault(kind, numbers)) => (kind, numbers).into_py_any(py),
        }
    }

    #[pyfunction]
    fn analyse(
        py: Python<'_>,
        text: &Bound<'_, PyAny>,
        limits: (usize, usize, usize),
    ) -> PyResult<Py<PyAny>> {
        let text = match text.cast::<PyString>() {
            Ok(text) => text.to_str()?.as_bytes(),
            Err(_) => text.extract()?,
        };
        let job = || Route::fastest().analyse(text, limits_from(limits));
        convert(py, work(py, text.len(), job))
    }

    #[pyfunction]
    fn analyse_by_every_route(
        py: Python<'_>,
        text: &[u8],
        limits: (usize, usize, usize),
    ) -> PyResult<BTreeMap<String, Py<PyAny>>> {
        let outcome = |route: Route| convert(py, route.analyse(text, limits_from(limits)));
        Route::all().into_iter().map(|(name, route)| Ok((name, outcome(route)?))).collect()
    }

    #[pyfunction]
    fn limit_threads(most: Option<NonZero<usize>>) -> Option<NonZero<usize>> {
        threads::limit(most)
    }

    #[pyfunction]
    fn count_files(
        py: Python<'_>,
        paths: Vec<OsString>,
        limits: (usize, usize, usize),
    ) -> PyResult<(Vec<Option<Bound<'_, PyTuple>>>, Faults)> {
        let outcomes = py.detach(|| files::count_files(&paths, limits_from(limits)));
        let (mut counts, mut faults) = (vec![None; paths.len()], Faults::new());
        for (index, outcome) in outcomes.into_iter().enumerate() {
            match outcome {
                Some(Ok(six)) => counts[index] = Some(PyTuple::new(py, six)?),
                Some(Err(Fault(kind, numbers))) => {
                    faults.insert(index, (kind, numbers).into_py_any(py)?);
                }
                None => {}
            }
        }
        Ok((counts, faults))
    }

    #[pyfunction]
    fn generate<'py>(
        py: Python<'py>,
        algorithm: &str,
        rows: usize,
        cols: usize,
        braid: f64,
        seed: u64,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let job = || generators::generate(algorithm, rows, cols, braid, seed);
        let unfit = || format!("cannot make a maze of {rows}×{cols} cells with {algorithm}");
        let squares = work(py, rows.saturating_mul(cols), job)?;
        Ok(PyBytes::new(py, &squares.ok_or_else(|| PyValueError::new_err(unfit()))?))
    }

    #[pyfunction]
    fn join_goals(py: Python<'_>, squares: &[u8], width: usize, first: usize) -> Vec<u8> {
        let mut squares = squares.to_vec();
        work(py, squares.len(), || crate::search::join_goals(&mut squares, width, first));
        squares
    }

    #[pyfunction]
    fn search(py: Python<'_>, squares: &[u8], width: usize) -> (Vec<u8>, Vec<u8>) {
        let mut squares = squares.to_vec();
        let path = work(py, squares.len(), || crate::search::search(&mut squares, width));
        (squares, path.into_iter().flat_map(u32::to_ne_bytes).collect())
    }
}
