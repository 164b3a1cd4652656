package io.jfabric.shm;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.AllocationHint;
import io.jfabric.Domain;
import io.jfabric.Fabric;
import io.jfabric.MemoryRegion;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AllocationHintTest {
    private final Logger logger = Logger.getLogger("io.jfabric.shm");
    private final List<String> lines = new ArrayList<>();
    private final Handler recorder = new java.util.logging.StreamHandler() {
        @Override
        public void publish(LogRecord line) {
            lines.add(line.getLevel() + " " + line.getMessage());
        }
    };

    @AutoClose
    private final Domain domain = Domain.open(Fabric.require(Shm.HINTS));

    @BeforeEach
    void listen() {
        logger.setLevel(java.util.logging.Level.ALL);
        logger.addHandler(recorder);
    }

    @AfterEach
    void stopListening() {
        logger.removeHandler(recorder);
        logger.setLevel(null);
    }

    @Test
    void nicMemoryFallsBackToTheHostWithOneDebugLine() {
        MemoryRegion region = domain.allocate(100, AllocationHint.DEVICE_NIC_MEM);
        assertThat(region.appliedHint()).isEmpty();
        assertThat(region.segment().byteSize()).isEqualTo(100);
        assertThat(lines)
                .singleElement()
                .asString()
                .startsWith("FINE")
                .contains("DEVICE_NIC_MEM", "has no such memory");
    }

    @Test
    void noHintAndAnUnknownOneAreSilent() {
        assertThat(domain.allocate(100).appliedHint()).isEmpty();
        assertThat(domain.allocate(100, new AllocationHint("on the moon")).appliedHint())
                .isEmpty();
        assertThat(lines).isEmpty();
    }
}
