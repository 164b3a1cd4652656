import org.jspecify.annotations.NullMarked;

/** The efa provider. */
@NullMarked
module io.jfabric.efa {
    requires static org.jspecify;
    requires transitive io.jfabric.api;
    requires io.jfabric.bufpool;
    requires io.jfabric.os;
    requires io.jfabric.core;
    requires io.jfabric.net;
    requires io.jfabric.verbs;

    exports io.jfabric.efa.interop;

    provides io.jfabric.spi.Provider with
            io.jfabric.efa.EfaProvider;
}
