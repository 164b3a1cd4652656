import org.jspecify.annotations.NullMarked;

/** Off-heap pools of fixed-size buffers. */
@NullMarked
@SuppressWarnings("module") // the modules named here are compiled later
module io.jfabric.bufpool {
    requires static transitive org.jspecify;
    requires io.jfabric.os;

    exports io.jfabric.bufpool;
    exports io.jfabric.bufpool.index to
            io.jfabric.core,
            io.jfabric.shm,
            io.jfabric.net,
            io.jfabric.efa;
}
