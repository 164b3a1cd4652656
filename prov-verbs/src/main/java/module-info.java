import org.jspecify.annotations.NullMarked;

/** The binding to libibverbs. This module is internal. */
@NullMarked
@SuppressWarnings({"module", "exports"}) // efa is compiled later, and reads the same modules
module io.jfabric.verbs {
    requires static org.jspecify;
    requires io.jfabric.bufpool;
    requires io.jfabric.hmem;
    requires io.jfabric.os;
    requires io.jfabric.net;

    exports io.jfabric.verbs to
            io.jfabric.efa;
}
