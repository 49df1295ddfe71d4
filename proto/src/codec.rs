//! Protobuf for tonic. The stock codec reports bytes that do not decode as INTERNAL, which blames
//! the receiver, takes two 8 KiB buffers for even the smallest call, and knows no limits.

use std::marker::PhantomData;

use prost::Message;
use prost::bytes::Buf;
use tonic::Status;
use tonic::codec::{BufferSettings, Codec, DecodeBuf, Decoder};
use tonic_prost::ProstEncoder;

use crate::bounds::{self, Bounded};

fn buffers() -> BufferSettings {
    BufferSettings::new(512, 32 << 10)
}

pub struct Protobuf<Sent, Received>(PhantomData<(Sent, Received)>);

impl<Sent, Received> Default for Protobuf<Sent, Received> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<Sent, Received> Codec for Protobuf<Sent, Received>
where
    Sent: Message + 'static,
    Received: Message + Bounded + Default + 'static,
{
    type Encode = Sent;
    type Decode = Received;
    type Encoder = ProstEncoder<Sent>;
    type Decoder = Self;

    fn encoder(&mut self) -> Self::Encoder {
        ProstEncoder::new(buffers())
    }

    fn decoder(&mut self) -> Self {
        Self::default()
    }
}

impl<Sent, Received: Message + Bounded + Default> Decoder for Protobuf<Sent, Received> {
    type Item = Received;
    type Error = Status;

    fn decode(&mut self, bytes: &mut DecodeBuf<'_>) -> Result<Option<Received>, Status> {
        // Packed numbers decode far faster from a plain slice.
        let message = bytes.copy_to_bytes(bytes.remaining());
        bounds::check::<Received>(&message)?;
        Received::decode(&message[..])
            .map(Some)
            .map_err(|error| Status::invalid_argument(error.to_string()))
    }

    fn buffer_settings(&self) -> BufferSettings {
        buffers()
    }
}
