//! Small trees grown on soft targets.
