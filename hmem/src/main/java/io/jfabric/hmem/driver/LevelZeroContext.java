package io.jfabric.hmem.driver;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.util.List;
import java.util.stream.Stream;

/** A Level Zero context, and its command lists. A list is synchronous, and serves one thread at a time. */
final class LevelZeroContext {
    private static final long MODE = LevelZeroApi.offset(LevelZeroApi.COMMAND_QUEUE_DESC, "mode");
    private static final int RESULT = 8;

    final long handle;
    private final long[] devices;
    private final List<IdlePool<Long>> idleLists;

    LevelZeroContext(long handle, long[] devices) {
        this.handle = handle;
        this.devices = devices;
        idleLists = Stream.generate(IdlePool<Long>::new).limit(devices.length).toList();
    }

    void copy(int device, long target, long source, long byteCount) {
        Long list = idleLists.get(device).take();
        if (list == null) {
            list = newList(device);
        }
        int status = LevelZeroApi.zeCommandListAppendMemoryCopy(list, target, source, byteCount, 0, 0, 0);
        if (status != LevelZeroApi.ZE_RESULT_SUCCESS || !idleLists.get(device).offer(list)) {
            LevelZeroApi.zeCommandListDestroy(list);
        }
        LevelZeroApi.check("zeCommandListAppendMemoryCopy", status);
    }

    private long newList(int device) {
        try (Scratch scratch = Scratch.take()) {
            scratch.set(0, LevelZeroApi.ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
            scratch.bytes.set(JAVA_INT, MODE, LevelZeroApi.ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
            LevelZeroApi.check(
                    "zeCommandListCreateImmediate",
                    LevelZeroApi.zeCommandListCreateImmediate(
                            handle, devices[device], scratch.address(0), scratch.address(RESULT)));
            return scratch.get(RESULT);
        }
    }

    void destroyLists() {
        for (IdlePool<Long> idle : idleLists) {
            for (Long list; (list = idle.take()) != null; ) {
                LevelZeroApi.zeCommandListDestroy(list);
            }
        }
    }
}
