package io.jfabric.core.operation;

import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Period;
import jdk.jfr.StackTrace;

/** The flight recorder's event of one peer's bytes. It is also recorded when the peer is forgotten. */
@Name("io.jfabric.PeerTraffic")
@Label("Peer Traffic")
@Description("The bytes that an endpoint has posted to one peer, from their first contact on")
@Category("jfabric")
@Period("endChunk")
@StackTrace(false)
public final class PeerTrafficEvent extends Event {
    @Label("Endpoint Id")
    long endpointId;

    @Label("Peer Id")
    @Description("A peer that comes back after it has been forgotten has another, and starts from zero")
    long peerId;

    @Label("Peer")
    String peer = "";

    @Label("Sent")
    @DataAmount
    long bytesSent;

    @Label("Read")
    @DataAmount
    long bytesRead;

    PeerTrafficEvent() {}
}
