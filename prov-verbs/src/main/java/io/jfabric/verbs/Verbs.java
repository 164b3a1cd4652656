package io.jfabric.verbs;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.os.OsException;
import io.jfabric.os.Routine;
import io.jfabric.os.Window;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The exported functions of libibverbs, and of the libraries for single makes of card. None is newer than rdma-core 44. */
public final class Verbs {

    private final List<Function<String, Optional<Routine>>> libraries = new ArrayList<>();

    /** Loads libibverbs and some further libraries, or throws a {@link FabricException}. */
    public Verbs(String... further) {
        libraries.add(load("libibverbs.so.1"));
        Stream.of(further).map(Verbs::load).forEach(libraries::add);
    }

    private static Function<String, Optional<Routine>> load(String file) {
        return Routine.library(file)
                .orElseThrow(() -> new FabricException(Errno.ENOSYS, file + " is not installed (rdma-core)"));
    }

    /** Returns a function, or throws a {@link FabricException}. */
    public Routine get(String name) {
        return libraries.stream()
                .flatMap(library -> library.apply(name).stream())
                .findFirst()
                .orElseThrow(() ->
                        new FabricException(Errno.ENOSYS, "rdma-core lacks " + name + "; install version 44 or later"));
    }

    /** Moves a queue pair to a state, with some further fields of an {@code ibv_qp_attr}; or throws an {@link OsException}. */
    public void enter(long queuePair, Struct wanted, int state, int fields) {
        get("ibv_modify_qp")
                .require(
                        queuePair,
                        wanted.setInt(Abi.IbvQpAttr.QP_STATE, state).address(),
                        Abi.IBV_QP_STATE | fields,
                        0);
    }

    /** Returns where the library looks for sysfs. */
    public Path sysfs() {
        return Path.of(Window.MEMORY.getString(get("ibv_get_sysfs_path").call(0)));
    }

    /** Returns the names of the cards of every make. */
    public List<String> names() {
        List<String> names = new ArrayList<>();
        withDevices((name, _) -> names.add(name));
        return names;
    }

    /** Returns a card's {@code IBV_TRANSPORT_} type, or -1 if it has gone. */
    public int transport(String card) {
        int[] type = {-1};
        withDevices((name, device) ->
                type[0] = name.equals(card) ? Struct.intAt(device + Abi.IbvDevice.TRANSPORT_TYPE) : type[0]);
        return type[0];
    }

    /** Returns a new context of a card, or throws an {@link OsException}. */
    public long open(String wanted) {
        long[] context = {0};
        withDevices((name, device) ->
                context[0] = name.equals(wanted) ? get("ibv_open_device").create(device, 0, 0, 0) : context[0]);
        if (context[0] == 0) {
            throw new OsException(wanted, OsException.ENOENT);
        }
        return context[0];
    }

    private void withDevices(java.util.function.ObjLongConsumer<String> action) {
        long list = get("ibv_get_device_list").call(0);
        if (list == 0) { // the kernel has no verbs
            return;
        }
        try {
            for (long at = list; Window.get(at) != 0; at += Long.BYTES) {
                action.accept(Window.MEMORY.getString(Window.get(at) + Abi.IbvDevice.NAME), Window.get(at));
            }
        } finally {
            get("ibv_free_device_list").call(list);
        }
    }
}
