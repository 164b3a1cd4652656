import org.jspecify.annotations.NullMarked;

/** The protocol between hosts, over any device; and the provider {@code tcp}. */
@NullMarked
@SuppressWarnings({"module", "exports"}) // the modules named here are compiled later, and read the same ones
module io.jfabric.net {
    requires static transitive org.jspecify;
    requires transitive io.jfabric.api;
    requires io.jfabric.bufpool;
    requires io.jfabric.os;
    requires io.jfabric.core;
    requires io.jfabric.shm;

    exports io.jfabric.net;
    exports io.jfabric.net.device;
    exports io.jfabric.net.builtin to
            io.jfabric.verbs,
            io.jfabric.efa,
            io.jfabric.provider;
    exports io.jfabric.net.packet to
            io.jfabric.efa;
    exports io.jfabric.net.socket to
            io.jfabric.provider;
    exports io.jfabric.net.tcp to
            io.jfabric.efa;

    provides io.jfabric.spi.Provider with
            io.jfabric.net.tcp.TcpProvider;
}
