package io.jfabric.hmem.driver;

import io.jfabric.hmem.spi.Allocation;
import io.jfabric.hmem.spi.CopyStream;
import java.util.stream.LongStream;

/** A stream that holds up none of the application's, with an event for each slot. All of it lasts as long as its context. */
final class CudaStream implements CopyStream {
    private final CudaDriver driver;
    private final long context;
    private final long buffer;
    private final long stream;
    private final long[] events;
    private final long applicationsWork;

    CudaStream(CudaDriver driver, long context, long buffer, long byteSize, int slots) {
        this.driver = driver;
        this.context = context;
        this.buffer = buffer;
        CudaDriver.push(context);
        driver.pop("cuMemHostRegister", CudaApi.cuMemHostRegister_v2(buffer, byteSize, 0));
        try (Scratch out = Scratch.take()) {
            CudaDriver.push(context);
            driver.pop("cuStreamCreate", CudaApi.cuStreamCreate(out.address(0), CudaApi.CU_STREAM_NON_BLOCKING));
            stream = out.get(0);
        }
        events = LongStream.generate(this::newEvent).limit(slots).toArray();
        applicationsWork = newEvent();
    }

    private long newEvent() {
        try (Scratch out = Scratch.take()) {
            CudaDriver.push(context);
            driver.pop("cuEventCreate", CudaApi.cuEventCreate(out.address(0), CudaApi.CU_EVENT_DISABLE_TIMING));
            return out.get(0);
        }
    }

    @Override
    public boolean serves(Allocation owner) {
        return driver.contextOf(owner) == context;
    }

    /** A context's address outlives a reset, and using the stream then would crash. The pinning does not. */
    @Override
    public boolean isLost() {
        return !driver.isPinned(buffer);
    }

    @Override
    public void catchUp() {
        CudaDriver.push(context);
        int status = CudaApi.cuEventRecord(applicationsWork, CudaDriver.DEFAULT_STREAM);
        driver.pop(
                "cuStreamWaitEvent",
                status == CudaApi.CUDA_SUCCESS ? CudaApi.cuStreamWaitEvent(stream, applicationsWork, 0) : status);
    }

    @Override
    public void startIn(int slot, Allocation owner, long pointer, long hostAddress, long byteCount) {
        CudaDriver.push(context);
        driver.pop(
                "cuMemcpyHtoDAsync",
                recorded(slot, CudaApi.cuMemcpyHtoDAsync_v2(pointer, hostAddress, byteCount, stream)));
    }

    @Override
    public void startOut(int slot, Allocation owner, long pointer, long hostAddress, long byteCount) {
        CudaDriver.push(context);
        driver.pop(
                "cuMemcpyDtoHAsync",
                recorded(slot, CudaApi.cuMemcpyDtoHAsync_v2(hostAddress, pointer, byteCount, stream)));
    }

    private int recorded(int slot, int status) {
        return status == CudaApi.CUDA_SUCCESS ? CudaApi.cuEventRecord(events[slot], stream) : status;
    }

    @Override
    public void await(int slot) {
        CudaDriver.push(context);
        driver.pop("cuEventSynchronize", CudaApi.cuEventSynchronize(events[slot]));
    }

    @Override
    public void close() {
        CudaDriver.push(context);
        LongStream.concat(LongStream.of(events), LongStream.of(applicationsWork))
                .forEach(CudaApi::cuEventDestroy_v2);
        CudaApi.cuStreamDestroy_v2(stream);
        driver.pop("cuMemHostUnregister", CudaApi.cuMemHostUnregister(buffer));
    }
}
