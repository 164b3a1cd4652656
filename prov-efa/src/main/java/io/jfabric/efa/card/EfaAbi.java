package io.jfabric.efa.card;

import io.jfabric.verbs.Abi;

/** The figures of {@code efadv.h}, in the way of {@link Abi}. */
final class EfaAbi {
    static final int EFADV_DEVICE_ATTR_CAPS_RDMA_READ = 1;
    static final int EFADV_DEVICE_ATTR_CAPS_RDMA_WRITE = 8;
    static final int EFADV_DEVICE_ATTR_CAPS_RNR_RETRY = 2;
    static final int EFADV_DEVICE_ATTR_CAPS_CQ_WITH_SGID = 4;
    static final int EFADV_WC_EX_WITH_SGID = 1;
    static final int EFADV_DEVICE_ATTR_CAPS_UNSOLICITED_WRITE_RECV = 16;
    static final int EFADV_WC_EX_WITH_IS_UNSOLICITED = 2;
    static final int EFADV_QP_FLAGS_UNSOLICITED_WRITE_RECV = 1;
    static final int EFADV_QP_DRIVER_TYPE_SRD = 0;

    private EfaAbi() {}

    static final class EfadvDeviceAttr {
        static final int SIZEOF = 32;
        static final int MAX_SQ_WR = 8;
        static final int MAX_RQ_WR = 12;
        static final int INLINE_BUF_SIZE = 20;
        static final int DEVICE_CAPS = 24;
        static final int MAX_RDMA_SIZE = 28;
    }

    static final class EfadvAhAttr {
        static final int SIZEOF = 16;
        static final int AHN = 8;
    }

    static final class EfadvCq {
        static final int WC_IS_UNSOLICITED = 16;
    }

    static final class EfadvCqInitAttr {
        static final int WC_FLAGS = 8;
    }

    static final class EfadvQpInitAttr {
        static final int DRIVER_QP_TYPE = 8;
        static final int FLAGS = 12;
        static final int SL = 14;
    }
}
