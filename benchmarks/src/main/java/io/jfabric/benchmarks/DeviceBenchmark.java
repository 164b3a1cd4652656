package io.jfabric.benchmarks;

import io.jfabric.DeviceId;
import io.jfabric.Memory;
import io.jfabric.hmem.Hmem;
import java.lang.foreign.Arena;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** Copies to, from and within a GPU. It needs a real one: a stand-in's times say nothing. */
public class DeviceBenchmark extends Timed {
    @Param("cuda")
    public String interfaceName = "";

    @Param({"8", "4096", "131072", "67108864"})
    public int size;

    private Memory host = Memory.NONE;
    private Memory device = Memory.NONE;

    @Setup
    public void allocate() {
        host = Memory.wrap(Arena.ofAuto().allocate(size, 4096).fill((byte) 1));
        device = Hmem.allocate(new DeviceId(interfaceName, 0), 2L * size).memory();
    }

    @Benchmark
    public void toDevice() {
        Hmem.copy(host, 0, device, 0, size);
    }

    @Benchmark
    public void toHost() {
        Hmem.copy(device, 0, host, 0, size);
    }

    @Benchmark
    public void withinDevice() {
        Hmem.copy(device, 0, device, size, size);
    }
}
