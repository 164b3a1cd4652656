import org.jspecify.annotations.NullMarked;

/** The binding to libibverbs, and the provider for InfiniBand and RoCE. This module is internal. */
@NullMarked
@SuppressWarnings({"module", "exports"}) // the modules named here are compiled later, and read the same ones
module io.jfabric.verbs {
    requires static org.jspecify;
    requires io.jfabric.bufpool;
    requires io.jfabric.core;
    requires io.jfabric.hmem;
    requires io.jfabric.os;
    requires io.jfabric.net;

    exports io.jfabric.verbs to
            io.jfabric.efa;
    exports io.jfabric.verbs.port to
            io.jfabric.fabtests;

    provides io.jfabric.hmem.spi.MemoryInterface with
            io.jfabric.verbs.NicMemory;
    provides io.jfabric.spi.Provider with
            io.jfabric.verbs.card.VerbsProvider;
}
