package io.jfabric.net.packet;

/** The fields that follow a packet's first four bytes: its type, its version and its flags. */
interface Layout {
    /** Passes each field through a codec, in order. */
    void transcribe(Codec codec, Header header);
}
