package io.jfabric.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.management.JobMXBean;
import java.lang.management.ManagementFactory;
import java.util.stream.Stream;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

class JobBeanTest {
    private static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();
    private static final String WAIT = "thread \"patient\" waits to receive from rank 0 with tag 6 in the world";

    private static JobMXBean awaitBeanOfTheWait() throws Exception {
        while (true) {
            for (ObjectName name : SERVER.queryNames(new ObjectName("io.jfabric:type=Job,*"), null)) {
                JobMXBean bean = JMX.newMXBeanProxy(SERVER, name, JobMXBean.class);
                if (bean.waits().contains(WAIT)) {
                    return bean;
                }
            }
            Thread.sleep(20);
        }
    }

    private static boolean isYielding(Thread thread) {
        return Stream.of(thread.getStackTrace())
                .anyMatch(frame -> frame.getMethodName().equals("yield"));
    }

    /** On a busy machine, a thread yields for seconds before it sleeps. */
    @Test
    void aWaitShowsBeforeItsThreadSleeps() throws Exception {
        try (Ranks ranks = new Ranks(2, Ranks.SHM)) {
            Communicator receiver = ranks.jobs.getLast().world();
            JobMXBean bean = null;
            for (int round = 0; round < 50; round++) {
                Thread patient = Thread.ofPlatform().name("patient").start(() -> receiver.receive(new byte[1], 0, 6));
                try {
                    bean = bean == null ? awaitBeanOfTheWait() : bean;
                    while (!isYielding(patient) && bean.waits().isEmpty()) {
                        Thread.onSpinWait();
                    }
                    assertThat(bean.waits()).containsExactly(WAIT);
                } finally {
                    ranks.jobs.getFirst().world().send(new byte[1], 1, 6);
                    patient.join();
                }
                assertThat(bean.waits()).isEmpty();
            }
        }
    }
}
