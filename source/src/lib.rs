//! A source of labels, its clients, and the Classify service over any of them.

mod oip;
