import org.jspecify.annotations.NullMarked;

/** A Netty transport on jfabric's streams. */
@NullMarked
module io.jfabric.netty {
    requires static transitive org.jspecify;
    requires transitive io.jfabric.streams;
    requires transitive io.netty.transport;
    requires transitive io.netty.buffer;
    requires transitive io.netty.common;

    exports io.jfabric.netty;
}
