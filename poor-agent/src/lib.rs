//! Learns one readable model by questioning a committee.
