import org.jspecify.annotations.NullMarked;

/** TCP sockets whose bytes move to shared memory or a card where they can. */
@NullMarked
module io.jfabric.streams {
    requires static transitive org.jspecify;
    requires static jdk.jfr;
    requires io.jfabric.api;
    requires io.jfabric.os;
    requires io.jfabric.efa; // so that jlink keeps the providers

    exports io.jfabric.streams;
}
