package com.example.unix;

import io.jfabric.Info;
import io.jfabric.transport.Transport;
import io.jfabric.transport.TransportProvider;
import java.io.IOException;

/** A provider over Unix domain sockets. */
public final class UnixProvider extends TransportProvider {
    static final String NAME = "unix";

    /** Makes the provider, for the service loader. */
    public UnixProvider() {
        super(NAME);
    }

    @Override
    protected Transport openTransport(Info info, Transport.Listener listener) throws IOException {
        return UnixTransport.open(listener);
    }
}
