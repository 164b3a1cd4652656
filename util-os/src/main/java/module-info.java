import org.jspecify.annotations.NullMarked;

/** Linux system calls. This is the one module of jfabric that needs {@code --enable-native-access}. */
@NullMarked
@SuppressWarnings("module") // the modules named here are compiled later
module io.jfabric.os {
    requires static transitive org.jspecify;
    requires static java.management;
    requires static jdk.jfr;
    requires jdk.net;

    exports io.jfabric.os to
            io.jfabric.bufpool,
            io.jfabric.hmem,
            io.jfabric.core,
            io.jfabric.provider,
            io.jfabric.shm,
            io.jfabric.net,
            io.jfabric.verbs,
            io.jfabric.efa,
            io.jfabric.runtime,
            io.jfabric.streams,
            io.jfabric.fabtests;
    exports io.jfabric.os.monitor to
            io.jfabric.core,
            io.jfabric.runtime,
            io.jfabric.streams,
            io.jfabric.fabtests;
    exports io.jfabric.os.noise to
            io.jfabric.provider,
            io.jfabric.net,
            io.jfabric.runtime;
}
