import org.jspecify.annotations.NullMarked;

/** Off-heap pools of fixed-size buffers. */
@NullMarked
module io.jfabric.bufpool {
    requires static transitive org.jspecify;
    requires io.jfabric.os;

    exports io.jfabric.bufpool;
}
